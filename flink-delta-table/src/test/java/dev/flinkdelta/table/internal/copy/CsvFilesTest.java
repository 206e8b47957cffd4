package dev.flinkdelta.table.internal.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.storage.LocalStorage;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.sink.internal.evolve.RecordLimits;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvFilesTest {
  private static final StructType TABLE =
      StructType.of(
          new StructField("id", PrimitiveType.INTEGER, true),
          new StructField("name", PrimitiveType.STRING, true),
          new StructField("price", new DecimalType(6, 2), true),
          new StructField("sold", PrimitiveType.DATE, true),
          new StructField("at", PrimitiveType.TIMESTAMP, true));
  private static final String ROW = "+I(1,Zoë,1234.50,19737,null)";

  @TempDir Path dir;

  /** A tilde stands for a line break. */
  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
      id,name,price,sold~1,Zoë,1234.5,2024-01-15 =>
      \uFEFF"ID", Name ,PRICE,Sold~~,,,~1,"Zoë", 1234.50 ,2024/1/15~ ~ =>
      sold,price,name,id,,~2024-01-15 00:00:00,1.2345e3,Zoë,1.0,, =>
      id, name, price, sold~1, "Zoë", 1234.5, 2024-01-15 => ignoreLeadingWhiteSpace=true
      id;name;price;sold~1;Zoë;1.234,5;15.01.2024 => sep=; locale=de_DE dateFormat=d.M.yyyy
      Sales "2024~~id|name|price|sold~1|Zoë|1,234.5|15-JAN-24 => skipRows=2 delimiter=| locale=en dateFormat=dd-MMM-yy
      ~#note~1\tZoë\t1234.5\t2024-01-15\tNA => header=false comment=# nullValue=NA sep=\\t
      """)
  void eachSpellingGivesTheSameRow(String text, String options) throws IOException {
    assertThat(read(text, UTF_8, options)).containsExactly(ROW);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '^',
      textBlock =
          """
      id;name~1;a => 1 => 'sep' = ';'
      Sales in 2024~id,name~1,a => 1 => 'skipRows'
      id,naame~1,a => 1 => Did you mean 'name'?
      id, name~1, a => 2 => 'ignoreLeadingWhiteSpace'
      id,ID~1,2 => 1 => `ID` twice
      id,name~1,"a~b"~~x,c => 5 => column `id` is INT, which cannot hold 'x'
      id~3000000000 => 2 => more digits
      id~1.5 => 2 => cannot hold '1.5'
      price~1.005 => 2 => Round it
      price~"1,5" => 2 => 'locale'
      sold~01/02/2024 => 2 => 'dateFormat'
      sold~2024-02-30 => 2 => cannot hold '2024-02-30'
      sold~2024-01-15 10:00 => 2 => no time of day
      id,name~1 => 2 => none for column `name`
      id,name~1,a,b => 2 => field 3 holds 'b'
      id,name~1,a~id,name => 3 => repeats the header
      id,name~1,"a~2,b => 0 => must end in a quote
      """)
  void aFaultNamesItsLineAndCause(String text, long line, String cause) {
    assertThatThrownBy(() -> read(text, UTF_8, null))
        .hasMessageContaining(cause)
        .isInstanceOfSatisfying(BadFileException.class, e -> assertThat(e.number).isEqualTo(line));
  }

  @ParameterizedTest
  @ValueSource(strings = {"windows-1252", "UTF-16"})
  void anotherEncodingMustBeNamed(String encoding) throws IOException {
    String text = "id,name,price,sold~1,Zoë,1234.5,2024-01-15";
    assertThat(read(text, Charset.forName(encoding), "encoding=" + encoding)).containsExactly(ROW);
    assertThatThrownBy(() -> read(text, Charset.forName(encoding), null))
        .hasMessageContaining("'encoding'");
  }

  @Test
  void aTimeWithoutAZoneIsInTheSessionsOrTheGivenOne() throws IOException {
    assertThat(read("at~2024-01-15 10:00~2024-01-15T09:00:00Z", UTF_8, null))
        .containsOnly("+I(null,null,null,null,2024-01-15T09:00)");
    assertThat(
            read(
                "at~1/15/2024@6:00pm", UTF_8, "timestampFormat=M/d/yyyy@h:mma timeZone=Asia/Tokyo"))
        .containsOnly("+I(null,null,null,null,2024-01-15T09:00)");
    assertThatThrownBy(() -> read("at~1/15/2024@6:00", UTF_8, "timestampFormat=M/d/yyyy@h:mm"))
        .hasMessageContaining("cannot hold");
  }

  @Test
  void aNewColumnGetsTheFirstTypeThatHoldsAllItsValues() throws IOException {
    SourceFile file = file("id,a,b,c,d,e~1,1,1,2024-01-15,1,~2,,0.5,2024-01-16,x,", UTF_8);
    assertThat(
            format("inferSchema=true")
                .columns(new LocalStorage(), file, TABLE)
                .fields()
                .subList(5, 10))
        .extracting(StructField::type)
        .containsExactly(
            PrimitiveType.LONG,
            PrimitiveType.DOUBLE,
            PrimitiveType.DATE,
            PrimitiveType.STRING,
            PrimitiveType.VOID);
  }

  @Test
  void aNewColumnOfLongIdsIsNoDouble() throws IOException {
    SourceFile file = file("id,a,b~1,89490200001234567891,9007199254740993~2,1,0.5", UTF_8);
    assertThat(
            format("inferSchema=true")
                .columns(new LocalStorage(), file, TABLE)
                .fields()
                .subList(5, 7))
        .extracting(StructField::type)
        .containsOnly(PrimitiveType.STRING);
  }

  @ParameterizedTest
  @CsvSource({
    "9007199254740992, true",
    "9007199254740993, false",
    "-1234567890123456789, false",
    "18446744073709551616, true",
    "123456789012345680000, true",
    "9007199254740993.0, true"
  })
  void aDoubleTakesAWholeNumberOnlyIfItKeepsItsDigits(String text, boolean taken) {
    TextValues values = new TextValues(new CopyOptions("", Map.of()), ZoneOffset.UTC);
    assertThat(values.reader(PrimitiveType.DOUBLE).apply(text))
        .isEqualTo(taken ? Double.valueOf(text) : null);
  }

  @Test
  void aPatternNeverDropsAnOffset() {
    TimeFormats times =
        new TimeFormats(
            new CopyOptions("", Map.of("timestampFormat", "yyyy-MM-dd HH:mm[XXX][ VV]")),
            Locale.US,
            ZoneOffset.UTC);
    assertThat(times.parse(PrimitiveType.TIMESTAMP_NTZ, "1970-01-01 00:00")).isEqualTo(0L);
    assertThat(times.parse(PrimitiveType.TIMESTAMP_NTZ, "1970-01-01 00:00+02:00")).isNull();
    assertThat(times.parse(PrimitiveType.TIMESTAMP, "2024-10-27 02:30+01:00 Europe/Berlin"))
        .isEqualTo(times.parse(PrimitiveType.TIMESTAMP, "2024-10-27 01:30"));
  }

  @Test
  void anyQuotedTextComesBackAsItWas() throws IOException {
    Random random = new Random(7);
    StringBuilder text = new StringBuilder("id,name\r\n");
    List<String> expected = new ArrayList<>();
    for (int id = 0; id < 2000; id++) {
      StringBuilder name = new StringBuilder();
      random
          .ints(1 + random.nextInt(20), 0, 10)
          .forEach(i -> name.append(",\"\n\r \\#é€a".charAt(i)));
      text.append(id).append(",\"").append(name.toString().replace("\"", "\"\"")).append("\"\r\n");
      expected.add("+I(" + id + "," + name + ",null,null,null)");
    }
    assertThat(read(text.toString(), UTF_8, null)).isEqualTo(expected);
  }

  private List<String> read(String text, Charset encoding, String options) throws IOException {
    List<String> rows = new ArrayList<>();
    format(options)
        .read(
            new LocalStorage(),
            file(text, encoding),
            TABLE,
            new Object[TABLE.size()],
            (row, line) -> rows.add(row.toString()));
    return rows;
  }

  private SourceFile file(String text, Charset encoding) throws IOException {
    Path file = Files.writeString(dir.resolve("f.csv"), text.replace('~', '\n'), encoding);
    return new SourceFile(Location.of(file), Files.size(file), Map.of());
  }

  private static FileFormat format(String options) {
    Map<String, String> typed = new HashMap<>();
    for (String option : options == null ? new String[0] : options.split(" ")) {
      typed.put(option.split("=")[0], option.split("=")[1]);
    }
    CopyRequest request =
        new CopyRequest("", Map.of(), "csv", List.of(), null, List.of(), false, typed, Map.of());
    return CopySettings.of(request, TABLE, ZoneId.of("Europe/Berlin"), new RecordLimits(100, 10))
        .format();
  }
}
