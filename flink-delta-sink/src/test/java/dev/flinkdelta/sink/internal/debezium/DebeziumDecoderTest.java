package dev.flinkdelta.sink.internal.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.sink.internal.change.ChangeEvent;
import dev.flinkdelta.sink.internal.change.LogPosition;
import dev.flinkdelta.sink.internal.change.SourceTable;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DebeziumDecoderTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "/* drop table x */ TRUNCATE `a``b` | Truncate db.a`b",
        "drop table if exists a, other.b | DropTable db.a, DropTable other.b",
        "DROP TEMPORARY TABLE a |",
        "truncate DB.Named | Truncate db.named",
        "DROP DATABASE db | DropTable db.named",
        "alter table t drop index i, drop primary key, drop `key`, drop column c | DropColumn key, DropColumn c",
        "alter table t add x enum('a, drop b') comment 'it''s, drop c', alter y drop default |",
        "alter table t change a a int, change column b c decimal(1,0), rename key i to j | RenameColumn b c",
        "alter table t rename to u | RenameTable db.u",
        "alter table t truncate partition p1 | Rejected"
      })
  void ddlIsReadForWhatItRemoves(String ddl, @Nullable String expected) {
    assertThat(
            new Ddl(ddl, new SourceTable("db", null, "named"), LogPosition.NONE)
                .events().stream()
                    .map(DebeziumDecoderTest::spell)
                    .collect(Collectors.joining(", ")))
        .isEqualTo(expected == null ? "" : expected);
  }

  private static String spell(ChangeEvent event) {
    String kind = event.getClass().getSimpleName();
    if (event instanceof ChangeEvent.RenameColumn rename) {
      return kind + " " + rename.from() + " " + rename.to();
    } else if (event instanceof ChangeEvent.DropColumn drop) {
      return kind + " " + drop.column();
    } else if (event instanceof ChangeEvent.RenameTable rename) {
      return kind + " " + rename.to();
    }
    return event instanceof ChangeEvent.OfTable named ? kind + " " + named.table() : kind;
  }

  @Test
  void withoutASchemaNoTextIsMistakenForADecimalsBytes() {
    StructType table =
        StructType.of(
            new StructField("n", new DecimalType(10, 2), true),
            new StructField("at", PrimitiveType.TIMESTAMP_NTZ, true));

    assertThat(
            new BareValues(null)
                .respell(Json.parse("{\"n\":\"NAN\",\"at\":-30610224000000}"), table)
                .toString())
        .isEqualTo("{\"n\":\"NAN\",\"at\":\"1000-01-01T00:00\"}");
  }

  @Test
  void positionsGrowAsTheLogsDo() {
    List<List<String>> logs =
        List.of(
            List.of(
                "{'file':'bin.999999','pos':5000000000,'row':0}",
                "{'file':'bin.999999','pos':5000000000,'row':1}",
                "{'file':'bin.1000000','pos':4,'row':0}"),
            // The second change began before the snapshot, and was committed after it.
            List.of("{'lsn':500}", "{'lsn':400,'sequence':'[\\'600\\',\\'400\\']'}", "{'lsn':700}"),
            List.of(
                "{'commit_lsn':'00000027:00000758:0005','change_lsn':'00000027:00000758:0002'}",
                "{'commit_lsn':'00000027:00000758:0005','change_lsn':'00000027:00000758:0003'}",
                "{'commit_lsn':'000000a0:00000001:0001','change_lsn':null}"),
            List.of("{'scn':'255'}", "{'scn':'256'}"));
    for (List<String> log : logs) {
      assertThat(log)
          .map(source -> Json.parse("{\"source\":" + source.replace('\'', '"') + "}"))
          .map(event -> HexFormat.of().formatHex(LogPositions.of(event).order()))
          .isSorted()
          .doesNotHaveDuplicates();
    }
  }

  @Test
  void aDamagedRecordIsDecodedOrIsABadRow() throws IOException {
    List<String> records = new ArrayList<>();
    for (String database : List.of("mysql", "postgres")) {
      try (InputStream file = getClass().getResourceAsStream("/debezium/" + database + ".tsv")) {
        new String(file.readAllBytes(), UTF_8)
            .lines()
            .forEach(r -> records.add(r.split("\t", -1)[1]));
      }
    }
    List<String> values =
        List.of("null", "-1", "1e400", "99999999999999999999", "\"\"", "\"x\"", "[]", "{}");
    Pattern value = Pattern.compile("(?<=\":)(\"[^\"\\\\]*\"|[-\\d.]+|null|true|false)");
    DebeziumDecoder<String> decoder = new DebeziumDecoder<>(null, record -> record);
    Random random = new Random(1);
    List<ChangeEvent> events = new ArrayList<>();
    for (int i = 0; i < 2000 * Integer.getInteger("seeds", 1); i++) {
      String record = records.get(random.nextInt(records.size()));
      String damaged =
          value
              .matcher(record)
              .replaceAll(
                  m -> random.nextInt(60) > 0 ? "$0" : values.get(random.nextInt(values.size())));
      try {
        decoder.decode(
            random.nextInt(20) > 0 ? damaged : damaged.substring(0, damaged.length() / 2),
            events::add);
      } catch (BadRowException e) {
        assertThat(e.reason()).isNotBlank();
      }
    }
    assertThat(events)
        .hasAtLeastOneElementOfType(ChangeEvent.Row.class)
        .hasAtLeastOneElementOfType(ChangeEvent.Rejected.class);
  }
}
