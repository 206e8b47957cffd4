package dev.flinkdelta.rows.internal.options;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.text.Spelling;
import dev.flinkdelta.rows.internal.merge.MergeProperties;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The options of Paimon, Iceberg, Hudi, Flink's file system connector and Delta's own Flink
 * connector, which people bring along in their statements.
 *
 * <p>One that decides which rows a table holds or shows is accepted only where the table does what
 * it asks anyway. One that only tunes the other connector is accepted with a warning.
 */
public final class ForeignOptions {
  private static final Logger LOG = LoggerFactory.getLogger(ForeignOptions.class);

  /** What a table declares in our own words. */
  public record Declared(List<String> key, List<String> partitions, @Nullable String ordering) {}

  private record Rule(Pattern keys, BiPredicate<String, Declared> holds, String advice) {}

  private static final String BY_KEY =
      "A table with a PRIMARY KEY takes upserts, and any other takes appends.";

  /** The first rule that matches a key decides. Values come in lower case. */
  private static final List<Rule> RULES =
      List.of(
          rule(
              "(partial-update|aggregation|first-row)\\..*|fields\\..*\\.nested-key"
                  + "|(write\\.)?payload\\.class|(write\\.)?record\\.merger\\..*|write\\.merge\\.strategy|hoodie\\..*(payload\\.class|merge\\.mode|merger\\..*)",
              "false",
              "The manual's page on merge engines lists what a 'merge-engine' can do."),
          rule("fields\\..*\\.default-value", "", "Use COALESCE in the query."),
          rule(
              "(deduplicate\\.)?ignore-update-before|write\\.insert\\.drop\\.duplicates|write\\.precombine|hoodie\\.datasource\\.write\\.insert\\.drop\\.duplicates",
              "false",
              "Use 'ignore-delete' or 'merge-engine' = 'first-row', or filter in the query."),
          rule(
              "rowkind\\.field",
              "",
              "Deletes come from a changelog or from MERGE INTO, not from a column."),
          rule(
              "sequence\\.field\\.sort-order",
              "ascending",
              "The highest value of 'sequence.field' wins."),
          rule(
              "(write\\.)?precombine\\.field|precombinefield|ordering\\.fields|hoodie\\..*(precombine\\.field|ordering\\.fields?)",
              (value, table) -> value.equalsIgnoreCase(table.ordering()),
              "Use 'sink.ordering-column'."),
          rule(
              "write\\.mode|write-mode|write\\.operation|hoodie\\.datasource\\.write\\.operation",
              (value, table) ->
                  value.matches(
                      table.key().isEmpty()
                          ? "auto|append(-only)?|(bulk_)?insert"
                          : "auto|upsert|change-log"),
              BY_KEY),
          rule(
              "write\\.upsert\\.enabled?|upsert-enabled",
              (value, table) -> value.equals(String.valueOf(!table.key().isEmpty())),
              BY_KEY),
          rule(
              "primary[-_]?key|equality-field-columns|hoodie\\..*recordkey\\.fields?",
              (value, table) -> lists(value, table.key()),
              "Declare a PRIMARY KEY."),
          rule(
              "partitions?|hoodie\\..*(partitionpath\\.field|partition\\.fields)",
              (value, table) -> lists(value, table.partitions()),
              "Use PARTITIONED BY."),
          rule(
              "record-level\\.expire-time|hoodie\\.partition\\.ttl\\..*",
              "",
              "Only whole partitions expire, by 'partition.expiration-time'. For rows, run a DELETE on a schedule."),
          rule(
              "partition\\.expiration-strategy|partition\\.time-extractor\\.(kind|class)",
              "values-time|default",
              "A partition's time comes from its values, by 'partition.time-extractor.timestamp-pattern'."),
          rule("overwrite-enabled", "false", "Use INSERT OVERWRITE."),
          rule(
              "dynamic-partition-overwrite|write\\.partition\\.overwrite\\.mode",
              "false|static",
              "Use 'partitionOverwriteMode'."),
          rule(
              "(scan\\.)?snapshot-id|as-of-timestamp|scan\\.(timestamp(-millis)?|version|tag-name)",
              "",
              "Use 'versionAsOf' or 'timestampAsOf'."),
          rule(
              "scan\\.mode|starting-strategy|(start|end)-(snapshot-(id|timestamp)|tag)|incremental-between(-timestamp)?|read\\.(streaming\\.)?(start|end)-commit|hoodie\\.datasource\\.(query|read)\\..*",
              "",
              "Use 'startingVersion', 'startingTimestamp', 'endingVersion' or a savepoint."),
          rule(
              "streaming|read\\.streaming\\.enabled|source\\.monitor-interval",
              "",
              "Use 'mode' and 'updateCheckIntervalMillis'."),
          rule(
              "source\\.path\\.regex-pattern",
              "",
              "The log says which files a table has. Filter in the query."));

  private static final Pattern TUNING =
      Pattern.compile(
          "bucket(-key)?|dynamic-bucket\\..*|format-version|table\\.type|uid|auto-compaction|write-only|write-parallelism"
              + "|write-buffer-.*|num-sorted-run\\..*|full-compaction\\..*|compaction\\..*|clustering\\..*|clean\\..*|index\\..*"
              + "|file\\.compression.*|file_rolling\\..*|checkpoint\\.frequency|checksum\\.enable|deletion-vectors\\.enabled"
              + "|format|file\\.format|write\\.format\\.default|write-format|partition\\.default[-_]name|schema_evolution\\.mode"
              + "|changelog-producer.*|changelog\\.enabled|cdc\\.enabled|history\\.expire\\..*|write\\.merge-schema"
              + "|snapshot\\.(time-retained|num-retained\\..*|expire\\..*)|manifest\\..*|hive_sync\\..*|hoodie\\..*|parquet\\.(?!bloom\\.filter\\.columns$).*|read\\.(tasks|split\\..*)"
              + "|write\\.(tasks|batch\\.size|distribution-mode|target-file-size-bytes|(parquet|metadata)\\..*|(delete|update|merge)\\.mode)",
          Pattern.CASE_INSENSITIVE);

  private ForeignOptions() {}

  /** Tells whether an option is another connector's, and has no bearing on any table's rows. */
  public static boolean isHarmless(String key) {
    return TUNING.matcher(key).matches()
        && advice(key).isEmpty()
        && DeltaOptions.all().keySet().stream()
            .noneMatch(ours -> Spelling.isClose(key, ours.key()));
  }

  /** Returns what to use in place of another connector's option that bears on the rows. */
  public static Optional<String> advice(String key) {
    return find(key).map(Rule::advice);
  }

  /** Refuses the options that ask for other rows than the table would have. */
  public static void check(Map<String, String> typed, Declared table) {
    typed.forEach(
        (key, value) -> {
          Rule rule = find(key).orElse(null);
          if (rule != null && !rule.holds.test(value.strip().toLowerCase(Locale.ROOT), table)) {
            throw new DeltaException(
                "'%s' = '%s' is another connector's option, and this table would not do what it asks. %s"
                    .formatted(key, value, rule.advice));
          } else if (isHarmless(key)) {
            warn(key);
          }
        });
  }

  static void warn(String key) {
    String ours =
        key.toLowerCase(Locale.ROOT).contains("bloom")
            ? " Name the columns in '" + TableProperties.BLOOM_FILTER_COLUMNS.key() + "'."
            : "";
    LOG.warn(
        "'{}' is another connector's option, and has no effect on a Delta table.{}", key, ours);
  }

  private static Optional<Rule> find(String key) {
    return MergeProperties.isKey(key)
        ? Optional.empty()
        : RULES.stream().filter(rule -> rule.keys.matcher(key).matches()).findFirst();
  }

  /** Declares options that hold only with the values that a pattern matches. */
  private static Rule rule(String keys, String values, String advice) {
    return rule(keys, (value, table) -> value.matches(values), advice);
  }

  private static Rule rule(String keys, BiPredicate<String, Declared> holds, String advice) {
    return new Rule(Pattern.compile(keys, Pattern.CASE_INSENSITIVE), holds, advice);
  }

  private static boolean lists(String value, List<String> columns) {
    return value.replaceAll("\\s*,\\s*", ",").equalsIgnoreCase(String.join(",", columns));
  }
}
