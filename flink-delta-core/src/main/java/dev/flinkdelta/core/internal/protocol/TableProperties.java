package dev.flinkdelta.core.internal.protocol;

import dev.flinkdelta.core.internal.action.ColumnMappingMode;
import dev.flinkdelta.core.internal.action.TableProperty;
import dev.flinkdelta.core.internal.text.Quantities;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.Values;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The table properties that we act on. */
public final class TableProperties {
  private static final Map<String, TableProperty<?>> ALL = new LinkedHashMap<>();

  public static final String CONSTRAINT_PREFIX = "delta.constraints.";
  public static final String FEATURE_PREFIX = "delta.feature.";

  /** Starts a property that is passed on to Iceberg's metadata. It may be in any letter case. */
  public static final String ICEBERG_PREFIX = "delta.universalFormat.config.iceberg.";

  public static final TableProperty<Boolean> APPEND_ONLY = flag("delta.appendOnly", false);
  public static final TableProperty<Boolean> CHANGE_DATA_FEED =
      register(
          new TableProperty<>(
              "delta.enableChangeDataFeed",
              "delta.enableChangeDataCapture",
              "false",
              "true or false",
              TableProperties::parseFlag,
              false));
  public static final TableProperty<Boolean> DELETION_VECTORS =
      flag("delta.enableDeletionVectors", false);
  public static final TableProperty<Boolean> TYPE_WIDENING =
      flag("delta.enableTypeWidening", false);
  public static final TableProperty<Boolean> ROW_TRACKING = flag("delta.enableRowTracking", false);
  public static final TableProperty<Boolean> ROW_TRACKING_SUSPENDED =
      flag("delta.rowTrackingSuspended", false);
  public static final TableProperty<String> ROW_ID_COLUMN =
      text("delta.rowTracking.materializedRowIdColumnName");
  public static final TableProperty<String> ROW_COMMIT_VERSION_COLUMN =
      text("delta.rowTracking.materializedRowCommitVersionColumnName");
  public static final TableProperty<Boolean> IN_COMMIT_TIMESTAMPS =
      flag("delta.enableInCommitTimestamps", false);
  public static final TableProperty<Long> IN_COMMIT_TIMESTAMPS_SINCE_VERSION =
      number("delta.inCommitTimestampEnablementVersion", 0, 0);
  public static final TableProperty<Long> IN_COMMIT_TIMESTAMPS_SINCE =
      number("delta.inCommitTimestampEnablementTimestamp", 0, 0);
  public static final TableProperty<ColumnMappingMode> COLUMN_MAPPING_MODE =
      register(ColumnMappingMode.PROPERTY);
  public static final TableProperty<Long> MAX_COLUMN_ID =
      number("delta.columnMapping.maxColumnId", 0, 0);
  public static final TableProperty<Boolean> ICEBERG_COMPAT =
      flag("delta.enableIcebergCompatV2", false);
  public static final TableProperty<String> UNIVERSAL_FORMATS =
      text("delta.universalFormat.enabledFormats");
  public static final TableProperty<Long> PROTECTED_BEFORE_VERSION =
      number("delta.requireCheckpointProtectionBeforeVersion", 0, 0);
  public static final TableProperty<Long> CHECKPOINT_INTERVAL =
      tuning(count("delta.checkpointInterval", 10, 1));
  public static final TableProperty<String> CHECKPOINT_POLICY =
      tuning(choice("delta.checkpointPolicy", "classic", "v2"));
  public static final TableProperty<Boolean> STATS_AS_JSON =
      tuning(flag("delta.checkpoint.writeStatsAsJson", true));
  public static final TableProperty<Boolean> STATS_AS_STRUCT =
      tuning(flag("delta.checkpoint.writeStatsAsStruct", false));
  public static final TableProperty<Boolean> LOG_CLEANUP =
      flag("delta.enableExpiredLogCleanup", true);
  public static final TableProperty<Duration> LOG_RETENTION =
      interval("delta.logRetentionDuration", "interval 30 days");
  public static final TableProperty<Duration> DELETED_FILE_RETENTION =
      interval("delta.deletedFileRetentionDuration", "interval 1 week");

  /** How much history DROP FEATURE with TRUNCATE HISTORY keeps. */
  public static final TableProperty<Duration> TRUNCATED_HISTORY_RETENTION =
      interval("delta.dropFeatureTruncateHistory.retentionDuration", "interval 24 hours");

  /** Applies only where it is set: by default {@code txn} entries never expire. */
  public static final TableProperty<Duration> TRANSACTION_RETENTION =
      interval("delta.setTransactionRetentionDuration", "interval 0 days");

  public static final TableProperty<Long> INDEXED_COLUMNS =
      tuning(count("delta.dataSkippingNumIndexedCols", 32, -1));
  public static final TableProperty<List<ColumnPath>> STATS_COLUMNS =
      declare("delta.dataSkippingStatsColumns", "", "a list of columns", ColumnPath::parseList);

  /** Asks for a CLUSTER BY, and is not stored. An empty list stands for NONE. */
  public static final TableProperty<List<ColumnPath>> CLUSTERING_COLUMNS =
      declare("delta.clusteringColumns", "", "a list of columns", ColumnPath::parseList);

  public static final TableProperty<Long> STRING_PREFIX_LENGTH =
      tuning(count("delta.dataSkippingStringPrefixLength", 32, 0));

  /** In lower case. */
  public static final TableProperty<String> CODEC =
      tuning(
          choice(
              "delta.parquet.compression.codec",
              "snappy",
              "zstd",
              "gzip",
              "lz4",
              "lz4_raw",
              "uncompressed",
              "none"));

  /** Where it is set, it decides whether data files use Parquet's delta encodings. */
  public static final TableProperty<String> PARQUET_VERSION = text("delta.parquet.format.version");

  /** The name is Hive's, as Delta has no property for this. */
  public static final TableProperty<List<ColumnPath>> BLOOM_FILTER_COLUMNS =
      declare("parquet.bloom.filter.columns", "", "a list of columns", ColumnPath::parseList);

  /**
   * Marks a table that was made for evolving records. It may take the widening feature, and its
   * properties may name columns that have yet to come.
   */
  public static final String WIDEN_ON_DEMAND = "flink.widenOnDemand";

  public static final TableProperty<Long> TARGET_FILE_SIZE =
      tuning(
          declare(
              "delta.targetFileSize",
              "128mb",
              "a size such as 134217728 or 128mb",
              Quantities::parseBytes));
  public static final TableProperty<Boolean> OPTIMIZE_WRITE =
      tuning(flag("delta.autoOptimize.optimizeWrite", false));
  public static final TableProperty<Boolean> AUTO_COMPACT =
      tuning(
          declare(
              "delta.autoOptimize.autoCompact",
              "false",
              "true or false",
              text ->
                  text.equalsIgnoreCase("auto")
                      || text.equalsIgnoreCase("legacy")
                      || parseFlag(text)));

  public static final TableProperty<Boolean> SYMLINK_MANIFESTS =
      tuning(flag("delta.compatibility.symlinkFormatManifest.enabled", false));

  /** The protocol's bookkeeping. It describes one table's log, so no user edits or copies it. */
  public static final List<TableProperty<?>> MANAGED =
      List.of(
          MAX_COLUMN_ID,
          ROW_TRACKING_SUSPENDED,
          ROW_ID_COLUMN,
          ROW_COMMIT_VERSION_COLUMN,
          IN_COMMIT_TIMESTAMPS_SINCE_VERSION,
          IN_COMMIT_TIMESTAMPS_SINCE,
          PROTECTED_BEFORE_VERSION);

  // Users may set these for other engines, which fail on a value that they cannot read.
  static {
    text(Protocols.MIN_READER);
    text(Protocols.MIN_WRITER);
    interval("delta.checkpointRetentionDuration", "interval 2 days");
    flag("delta.randomizeFilePrefixes", false);
    interval("delta.sampleRetentionDuration", "interval 7 days");
    flag("delta.enableFullRetentionRollback", true);
    count("delta.randomPrefixLength", 2, 1);
    flag("delta.tuneFileSizesForRewrites", false);
    flag("delta.universalFormat.iceberg.atomicConversion.supported", false);
    text(TypedProperties.ISOLATION_LEVEL);
  }

  private TableProperties() {}

  static Collection<TableProperty<?>> all() {
    return Collections.unmodifiableCollection(ALL.values());
  }

  private static <T> TableProperty<T> register(TableProperty<T> property) {
    ALL.put(property.key(), property);
    return property;
  }

  private static <T> TableProperty<T> declare(
      String key, String defaultText, String expected, Function<String, T> parser) {
    return register(new TableProperty<>(key, null, defaultText, expected, parser, false));
  }

  private static <T> TableProperty<T> tuning(TableProperty<T> p) {
    return register(
        new TableProperty<>(
            p.key(), p.formerKey(), p.defaultText(), p.expected(), p.parser(), true));
  }

  /** Checks properties that a user typed, and returns them spelled as every engine reads them. */
  public static Map<String, String> validate(Map<String, String> typed) {
    Map<String, String> checked = new LinkedHashMap<>();
    typed.forEach(
        (key, value) ->
            checked.put(canonicalKey(key), TypedProperties.check(canonicalKey(key), value)));
    return checked;
  }

  /** Returns a {@code delta.*} key in its usual case, and any other key unchanged. */
  public static String canonicalKey(String key) {
    return ALL.keySet().stream().filter(key::equalsIgnoreCase).findFirst().orElse(key);
  }

  private static TableProperty<Boolean> flag(String key, boolean byDefault) {
    return declare(key, String.valueOf(byDefault), "true or false", TableProperties::parseFlag);
  }

  private static boolean parseFlag(String text) {
    return (Boolean) Values.parse(PrimitiveType.BOOLEAN, text, ZoneOffset.UTC);
  }

  private static TableProperty<String> text(String key) {
    return declare(key, "", "text", Function.identity());
  }

  private static TableProperty<Long> number(String key, long byDefault, long least) {
    return number(key, byDefault, least, Long.MAX_VALUE);
  }

  /** Declares a number that Spark reads into 32 bits. */
  private static TableProperty<Long> count(String key, long byDefault, long least) {
    return number(key, byDefault, least, Integer.MAX_VALUE);
  }

  private static TableProperty<Long> number(String key, long byDefault, long least, long most) {
    return declare(
        key,
        String.valueOf(byDefault),
        "a whole number of at least "
            + least
            + (most < Long.MAX_VALUE ? " and at most " + most : ""),
        text -> {
          long value = Long.parseLong(text);
          if (value < least || value > most) {
            throw new IllegalArgumentException("out of range");
          }
          return value;
        });
  }

  private static TableProperty<Duration> interval(String key, String byDefault) {
    return declare(
        key,
        byDefault,
        "an interval such as 'interval 7 days' (no months or years)",
        Quantities::parseInterval);
  }

  private static TableProperty<String> choice(String key, String... values) {
    return declare(
        key,
        values[0],
        "one of " + String.join(", ", values),
        text ->
            Stream.of(values)
                .filter(text::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(IllegalArgumentException::new));
  }
}
