package dev.flinkdelta.rows.internal.partition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.progress.PartitionMark;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.rows.internal.options.TimeOptions;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PartitionTimesTest {
  @ParameterizedTest
  @CsvSource({
    ",, 2024-02-29, x, 2024-02-29T00:00:00Z",
    ",, 2024-2-9 5, x, 2024-02-09T05:00:00Z",
    ",, 2024-02-29 10:11:12.000000, x, 2024-02-29T10:11:12Z",
    ",, 2024-02-29T10:11:12.000000Z, x, 2024-02-29T10:11:12Z",
    ",, 2024-02-29T10:11:12+02:00, x, 2024-02-29T08:11:12Z",
    "$dt $dt_hour:00:00,, 2024-02-29, 5, 2024-02-29T05:00:00Z",
    "$DT_HOUR,, eu, 2024-02-29, 2024-02-29T00:00:00Z",
    ", yyyyMMdd, 20240229, x, 2024-02-29T00:00:00Z",
    "$dt$dt_hour, yyyyMMddHH, 20240229, 23, 2024-02-29T23:00:00Z",
    ", yyyy-MM, 2024-02, x, 2024-02-01T00:00:00Z",
    ", yyyy, 2024, x, 2024-01-01T00:00:00Z",
    ",, 2023-02-29, x,",
    ",, 20240229, x,",
    ",, 1-1-1, x,",
    ",, 0000-00-00, x,",
    ",, 2024-01-01-backup, x,",
    ",, unknown, 2024-01-01,",
    ",, , 2024-01-01,",
    "$dt $dt_hour:00:00,, 2024-02-29, ,",
    "$dt $dt_hour:00:00,, 2024-02-29, 24,",
    "$dt,, $dt_hour, 2024-02-29,",
    ", yyyyMMdd, 202411, x,",
    ", yyyyMMdd, 99, x,"
  })
  void valuesAreReadStrictly(String pattern, String format, String dt, String hour, Instant time) {
    Map<String, String> values = new LinkedHashMap<>();
    values.put("dt", dt);
    values.put("dt_hour", hour);

    assertThat(
            times(pattern, format, ZoneOffset.UTC).of(values).map(p -> p.startPlus(Duration.ZERO)))
        .isEqualTo(Optional.ofNullable(time));
  }

  @ParameterizedTest
  @ValueSource(strings = {"YYYY-MM-dd", "yyyy-mm-dd", "yyyyMMddhh", "MM-dd", "HH", "day", "{"})
  void aFormatThatWouldMisreadEveryValueIsRefused(String format) {
    assertThatThrownBy(() -> times(null, format, ZoneOffset.UTC))
        .hasMessageContainingAll("timestamp-formatter", format);
  }

  @Test
  void aDayEndsAtTheNextMidnightWhenTheClocksChange() {
    PartitionTimes times = times(null, null, ZoneId.of("Europe/Berlin"));

    assertThat(Stream.of("2024-03-31", "2024-10-27"))
        .map(
            day ->
                times.of(Map.of("dt", day)).orElseThrow().startPlus(Duration.ofDays(1)).toString())
        .containsExactly("2024-03-31T22:00:00Z", "2024-10-27T23:00:00Z");
  }

  @Test
  void theCurrentMonthDoesNotExpire() {
    StructType schema =
        StructType.of(
            new StructField("id", PrimitiveType.LONG, true),
            new StructField("m", PrimitiveType.STRING, true));
    Metadata table =
        Metadata.create(schema, List.of("m"), Map.of("partition.timestamp-formatter", "yyyy-MM"));
    PartitionExpiry expiry =
        new PartitionExpiry(
            table,
            new Configuration(),
            Duration.ofDays(7),
            Instant.parse("2024-02-20T00:00:00Z"),
            ZoneOffset.UTC);

    assertThat(Stream.of("2024-01", "2024-02"))
        .map(month -> expiry.hasExpired(AddFile.of("f", Map.of("m", month), 1, 1, null)))
        .containsExactly(true, false);
  }

  @Test
  void anyValuesComeBackFromTheirMarkAndNoneFailsTheParser() {
    StructType columns =
        StructType.of(
            new StructField("a=/", PrimitiveType.STRING, true),
            new StructField("b", PrimitiveType.STRING, true));
    PartitionTimes times = times("$b", null, ZoneOffset.UTC);
    Random random = new Random(1);
    for (int round = 0; round < 2_000 * Integer.getInteger("seeds", 1); round++) {
      Map<String, String> values = new LinkedHashMap<>();
      columns.names().forEach(name -> values.put(name, text(random)));
      PartitionMark mark =
          new PartitionMark(PartitionMark.keyOf(columns, values), PartitionMark.State.OPEN, 0);

      assertThat(mark.values(columns)).contains(values);
      assertThat(times.of(values)).isEmpty();
    }
  }

  private static String text(Random random) {
    String letters = "%2F41=/ $:-é\\\n.T";
    StringBuilder text = new StringBuilder();
    random
        .ints(random.nextInt(8), 0, letters.length())
        .forEach(i -> text.append(letters.charAt(i)));
    return text.isEmpty() ? null : text.toString();
  }

  private static PartitionTimes times(String pattern, String format, ZoneId zone) {
    Configuration options = new Configuration();
    Optional.ofNullable(pattern).ifPresent(text -> options.set(TimeOptions.TIME_PATTERN, text));
    Optional.ofNullable(format).ifPresent(text -> options.set(TimeOptions.TIME_FORMAT, text));
    return new PartitionTimes(options, Map.of(), zone);
  }
}
