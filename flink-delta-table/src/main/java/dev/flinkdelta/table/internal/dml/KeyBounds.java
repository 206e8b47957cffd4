package dev.flinkdelta.table.internal.dml;

import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.SqlText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * The keys that a MERGE's source has, as SQL that lets the target's scan skip files: the values of
 * a small source, or their ranges. The join checks each source row against them again, so a source
 * that changes between the two readings cannot make a row look unmatched.
 *
 * @param tests for each key, what follows the column, such as {@code IN (1, 2)}
 * @param zoned the keys of type TIMESTAMP_LTZ. They are tested by their local time, since Flink's
 *     estimates for a join fail on literals of that type.
 */
record KeyBounds(Map<JoinKey, String> tests, Set<JoinKey> zoned, Map<String, Long> metrics) {
  static final KeyBounds NONE = new KeyBounds(Map.of(), Set.of(), Map.of());

  private static final int MAX_VALUES = 200;
  private static final int MAX_LITERAL_LENGTH = 500;
  private static final LogicalType LOCAL_TIME = new TimestampType(6);
  private static final int SAMPLE = 0;
  private static final int MIN = 1;
  private static final int MAX = 2;

  /** Runs a job that reads the source's keys, if the condition has any. */
  static KeyBounds measure(TableEnvironment batch, Merge merge, RowType source) {
    RowType target = merge.target().spec().physicalType();
    List<JoinKey> keys =
        JoinKey.find(merge.condition(), merge.target().alias(), merge.sourceAlias()).stream()
            .filter(key -> comparable(type(target, key.target()), type(source, key.source())))
            .toList();
    if (keys.isEmpty()) {
      return NONE;
    }
    Set<JoinKey> zoned =
        keys.stream()
            .filter(
                key ->
                    Objects.requireNonNull(type(source, key.source()))
                        .is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE))
            .collect(Collectors.toSet());
    String sql =
        """
        SELECT * FROM (SELECT %1$d, CAST(0 AS BIGINT), %2$s FROM %3$s
         LIMIT %4$d)
        UNION ALL SELECT %5$d, COUNT(*), %6$s FROM %3$s
        UNION ALL SELECT %7$d, COUNT(*), %8$s FROM %3$s"""
            .formatted(
                SAMPLE,
                asText(keys, zoned, ""),
                merge.source(),
                MAX_VALUES,
                MIN,
                asText(keys, zoned, "MIN"),
                MAX,
                asText(keys, zoned, "MAX"));
    Map<Object, List<Row>> rows =
        Session.drain(batch.executeSql(sql).collect()).stream()
            .collect(Collectors.groupingBy(row -> row.getFieldAs(0)));
    Row min = Objects.requireNonNull(rows.get(MIN)).get(0);
    Row max = Objects.requireNonNull(rows.get(MAX)).get(0);
    long count = min.getFieldAs(1);

    Map<JoinKey, String> tests = new LinkedHashMap<>();
    for (int i = 0; i < keys.size(); i++) {
      int field = i + 2;
      List<Row> chosen =
          count <= MAX_VALUES ? rows.getOrDefault(SAMPLE, List.of()) : List.of(min, max);
      List<String> texts =
          chosen.stream()
              .map(row -> row.<String>getFieldAs(field))
              .filter(Objects::nonNull)
              .toList();
      LogicalType type =
          zoned.contains(keys.get(i))
              ? LOCAL_TIME
              : Objects.requireNonNull(type(source, keys.get(i).source()));
      List<String> literals = texts.stream().map(text -> literal(text, type)).toList();
      if (texts.isEmpty()) {
        tests.put(keys.get(i), "IS NULL AND FALSE");
      } else if (texts.stream().allMatch(KeyBounds::isPlain)) {
        tests.put(
            keys.get(i),
            count <= MAX_VALUES
                ? literals.stream().distinct().collect(Collectors.joining(", ", "IN (", ")"))
                : "BETWEEN " + String.join(" AND ", literals));
      }
    }
    return new KeyBounds(tests, zoned, Map.of("numSourceRows", count));
  }

  /** Returns the bounds of some of the keys. */
  KeyBounds only(Predicate<JoinKey> wanted) {
    Map<JoinKey, String> kept = new LinkedHashMap<>(tests);
    kept.keySet().removeIf(wanted.negate());
    return new KeyBounds(kept, zoned, metrics);
  }

  boolean isEmpty() {
    return tests.isEmpty();
  }

  /** Returns a condition on the target's columns. */
  String targetIsWithin() {
    return all(key -> tested(key.target(), zoned.contains(key)) + " " + tests.get(key));
  }

  /** Returns a condition on the source's columns that is never NULL. */
  String sourceIsWithin() {
    return all(
        key ->
            "%1$s IS NULL OR (%1$s %2$s)"
                .formatted(tested(key.source(), zoned.contains(key)), tests.get(key)));
  }

  private String all(Function<JoinKey, String> test) {
    List<String> terms = new ArrayList<>(List.of("TRUE"));
    tests.keySet().forEach(key -> terms.add("(" + test.apply(key) + ")"));
    return "(" + String.join(" AND ", terms) + ")";
  }

  private static String tested(String column, boolean isZoned) {
    String name = SqlText.name(column);
    return isZoned ? "CAST(" + name + " AS " + LOCAL_TIME + ")" : name;
  }

  private static String asText(List<JoinKey> keys, Set<JoinKey> zoned, String aggregate) {
    return keys.stream()
        .map(
            key ->
                "CAST("
                    + aggregate
                    + "("
                    + tested(key.source(), zoned.contains(key))
                    + ") AS STRING)")
        .collect(Collectors.joining(", "));
  }

  private static @Nullable LogicalType type(RowType row, String column) {
    int index = row.getFieldIndex(column);
    return index < 0 ? null : row.getTypeAt(index);
  }

  /** Tells whether a bound on one column is exactly a bound on the other. */
  private static boolean comparable(@Nullable LogicalType target, @Nullable LogicalType source) {
    return target != null
        && source != null
        && ((target.is(LogicalTypeFamily.EXACT_NUMERIC)
                && source.is(LogicalTypeFamily.EXACT_NUMERIC))
            || (target.is(LogicalTypeFamily.CHARACTER_STRING)
                && source.is(LogicalTypeFamily.CHARACTER_STRING))
            || (target.getTypeRoot() == source.getTypeRoot()
                && (target.is(LogicalTypeRoot.DATE) || target.is(LogicalTypeFamily.TIMESTAMP))));
  }

  /** From the surrogates on, Flink orders strings in two ways, by where they came from. */
  private static boolean isPlain(String text) {
    return text.length() <= MAX_LITERAL_LENGTH
        && text.chars().allMatch(c -> c >= ' ' && c < Character.MIN_SURROGATE);
  }

  private static String literal(String text, LogicalType type) {
    if (type.is(LogicalTypeFamily.EXACT_NUMERIC)) {
      return text;
    }
    String sqlType =
        type.is(LogicalTypeFamily.CHARACTER_STRING)
            ? "STRING"
            : type.copy(true).asSerializableString();
    return "CAST(" + SqlText.string(text) + " AS " + sqlType + ")";
  }
}
