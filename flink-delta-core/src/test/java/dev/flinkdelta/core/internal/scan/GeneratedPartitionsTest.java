package dev.flinkdelta.core.internal.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.expr.Bounds;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.sql.SparkExpression;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.PartitionValues;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Timestamps;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class GeneratedPartitionsTest {
  private static final ColumnPath SOURCE = ColumnPath.of("src");
  private static final long HOUR = 3_600_000_000L;

  /** Each is the partition columns of one table. */
  private static final List<String> OF_TIMES =
      List.of(
          "CAST(src AS DATE)",
          "(to_date(`SRC`))",
          "year(src)",
          "year(src); month(src)",
          "YEAR(src); MONTH(src); DAY(src)",
          "year(src); month(date(src)); dayofmonth(src); hour(src)",
          "year(src); month(src); day(src); hour(date(src))",
          "EXTRACT(YEAR FROM src); day(src)",
          "date_format(src, 'yyyy-MM')",
          "date_format(src, 'yyyyMMdd')",
          "date_format(src, 'yyyy-MM-dd-HH')",
          "date_format(date(src), 'dd/MM/yyyy HH')",
          "date_format(src, 'yyyy'); month(src)",
          "date_trunc('YEAR', src)",
          "date_trunc('quarter', src)",
          "date_trunc('MONTH', src)",
          "date_trunc('WEEK', src)",
          "date_trunc('DD', src)",
          "date_trunc('HOUR', src)",
          "date_trunc('HOUR', CAST(src AS DATE))",
          "trunc(src, 'MM')",
          "trunc(src, 'WEEK'); hour(src)",
          "src");

  private static final List<ZoneId> ZONES =
      Stream.of(
              "UTC",
              "+18:00",
              "-18:00",
              "Pacific/Apia",
              "Pacific/Kwajalein",
              "Pacific/Kiritimati",
              "America/Sao_Paulo",
              "America/Los_Angeles",
              "Australia/Lord_Howe",
              "Asia/Kathmandu")
          .map(ZoneId::of)
          .toList();

  @Test
  void noTimeIsDroppedWhateverTheWritersZoneAndFarTimesAre() {
    Random random = new Random(Long.getLong("seed", 1));
    for (DataType type :
        List.of(PrimitiveType.TIMESTAMP, PrimitiveType.TIMESTAMP_NTZ, PrimitiveType.DATE)) {
      for (String expressions : OF_TIMES) {
        Metadata table = table(type, expressions);
        for (int i = 0; i < 120; i++) {
          ZoneId writer = pick(random, ZONES);
          long micros = timeNearAnEdge(random, writer);
          Object value = valueOf(type, micros);
          AddFile file = fileOf(table, value, writer, random.nextBoolean());
          ZoneId reader = pick(random, ZONES);
          String story =
              "%s of %s %s in %s: %s"
                  .formatted(expressions, type, value, writer, file.partitionValues());

          for (Predicate.Op op : Predicate.Op.values()) {
            Object literal =
                op.holds(0)
                    ? value
                    : valueOf(
                        type,
                        micros
                            + (op == Predicate.Op.LT ? 1 : -1)
                                * (type == PrimitiveType.DATE ? 24 * HOUR : 1));
            assertThat(keeps(table, new Predicate.Compare(SOURCE, op, literal), file, reader))
                .as("%s %s", story, op)
                .isTrue();
          }
          Object far = valueOf(type, micros + (random.nextBoolean() ? 1 : -1) * 370 * 24 * HOUR);
          assertThat(keeps(table, new Predicate.In(SOURCE, List.of(far)), file, reader))
              .as(story)
              .isFalse();
        }
      }
    }
  }

  @Test
  void aDayOfTimestampsKeepsOnlyItsNeighboursAndOneWithoutAZoneOnlyItself() {
    long noon = Timestamps.micros(Instant.parse("2024-03-10T12:00:00Z"));
    for (DataType type : List.of(PrimitiveType.TIMESTAMP, PrimitiveType.TIMESTAMP_NTZ)) {
      Metadata table = table(type, "CAST(src AS DATE)");
      Predicate atNoon = new Predicate.Compare(SOURCE, Predicate.Op.EQ, noon);

      assertThat(
              IntStream.rangeClosed(-5, 5)
                  .filter(
                      day ->
                          keeps(
                              table,
                              atNoon,
                              fileOf(table, noon + day * 24 * HOUR, ZoneOffset.UTC, false),
                              ZoneOffset.UTC)))
          .isEqualTo(type == PrimitiveType.TIMESTAMP ? List.of(-1, 0, 1) : List.of(0));
    }
  }

  @Test
  void noTextIsDroppedAndOtherPrefixesAre() {
    Random random = new Random(Long.getLong("seed", 1));
    int skipped = 0;
    for (String expression :
        List.of(
            "substring(src, 1, 2)",
            "SUBSTR(src, 0, 1)",
            "left(src, 3)",
            "substring(src FROM 1 FOR 2)",
            "substring(src, 2, 2)",
            "substring(src, 1, 0)",
            "upper(src)",
            "src")) {
      Metadata table = table(PrimitiveType.STRING, expression);
      for (int i = 0; i < 3000; i++) {
        String value = random.nextInt(20) == 0 ? null : text(random);
        String literal = text(random);
        Predicate predicate =
            pick(
                random,
                List.of(
                    new Predicate.Compare(
                        SOURCE, pick(random, List.of(Predicate.Op.values())), literal),
                    new Predicate.In(SOURCE, List.of(literal, text(random))),
                    new Predicate.StartsWith(SOURCE, literal),
                    new Predicate.IsNull(SOURCE),
                    new Predicate.IsNotNull(SOURCE)));
        if (!keeps(table, predicate, fileOf(table, value, ZoneOffset.UTC, false), ZoneOffset.UTC)) {
          skipped++;
          assertThat(predicate.mightMatch(column -> Bounds.exactly(value)))
              .as("%s of %s: %s", expression, value, predicate)
              .isFalse();
        }
      }
    }
    assertThat(skipped).isGreaterThan(5000);
  }

  private static boolean keeps(Metadata table, Predicate predicate, AddFile file, ZoneId zone) {
    return new FileFilter(table, predicate, zone).mightMatch(file);
  }

  private static Metadata table(DataType type, String expressions) {
    StructType source = StructType.of(new StructField("src", type, true));
    List<StructField> columns = new ArrayList<>(source.fields());
    for (String text : expressions.split("; ", -1)) {
      DataType result = SparkExpression.compile(text, source, ZoneOffset.UTC).type();
      columns.add(
          new StructField("p" + columns.size(), result, true)
              .withMetadataText(StructField.GENERATION_EXPRESSION, text));
    }
    StructType schema = new StructType(columns);
    return Metadata.create(schema, schema.names().subList(1, schema.size()), Map.of());
  }

  /** Describes a file without statistics. Older writers store a timestamp without its zone. */
  private static AddFile fileOf(
      Metadata table, @Nullable Object source, ZoneId zone, boolean olderWriter) {
    Map<String, @Nullable String> values = new HashMap<>();
    for (StructField column : table.partitionSchema().fields()) {
      String text = column.metadataText(StructField.GENERATION_EXPRESSION).orElseThrow();
      Object value = SparkExpression.compile(text, table.schema(), zone).evaluate(slot -> source);
      values.put(
          column.name(),
          olderWriter && column.type() == PrimitiveType.TIMESTAMP && value instanceof Long micros
              ? LocalDateTime.ofInstant(Timestamps.instant(micros), zone)
                  .format(DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS"))
              : PartitionValues.format(column.type(), value));
    }
    return AddFile.of("file", values, 1, 0, null);
  }

  /** Returns a time around a change of the zone's clock, or around the start of a month. */
  private static long timeNearAnEdge(Random random, ZoneId zone) {
    Instant edge =
        LocalDate.of(1950 + random.nextInt(90), 1 + random.nextInt(12), 1)
            .atStartOfDay(zone)
            .toInstant();
    List<ZoneOffsetTransition> changes =
        zone.getRules().getTransitions().stream()
            .filter(change -> change.getDateTimeAfter().getYear() > 1902)
            .toList();
    if (!changes.isEmpty() && random.nextBoolean()) {
      edge = pick(random, changes).getInstant();
    }
    return Timestamps.micros(edge) + (random.nextInt(121) - 60) * HOUR / 2 + random.nextInt(3) - 1;
  }

  private static Object valueOf(DataType type, long micros) {
    return type == PrimitiveType.DATE
        ? (Object) (int) Math.floorDiv(micros, 24 * HOUR)
        : (Object) micros;
  }

  private static String text(Random random) {
    List<String> letters =
        List.of(
            "a",
            "a",
            "b",
            Character.toString(0xFFFD),
            Character.toString(Character.MAX_CODE_POINT));
    return Stream.generate(() -> pick(random, letters))
        .limit(random.nextInt(5))
        .collect(Collectors.joining());
  }

  private static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
