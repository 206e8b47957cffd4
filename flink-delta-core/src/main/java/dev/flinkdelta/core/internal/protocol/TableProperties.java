package dev.flinkdelta.core.internal.protocol;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.text.Quantities;
import dev.flinkdelta.core.internal.text.Spelling;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.Values;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The table properties that we act on. */
public final class TableProperties {
  private static final Map<String, TableProperty<?>> ALL = new LinkedHashMap<>();

  public static final String CONSTRAINT_PREFIX = "delta.constraints.";
  public static final String FEATURE_PREFIX = "delta.feature.";

  public static final TableProperty<Boolean> APPEND_ONLY = flag("delta.appendOnly", false);
  public static final TableProperty<Boolean> CHANGE_DATA_FEED =
      flag("delta.enableChangeDataFeed", false);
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
      declare(
          "delta.columnMapping.mode",
          "none",
          "none, name or id",
          text -> ColumnMappingMode.valueOf(text.toUpperCase(Locale.ROOT)));
  public static final TableProperty<Long> MAX_COLUMN_ID =
      number("delta.columnMapping.maxColumnId", 0, 0);
  public static final TableProperty<Long> CHECKPOINT_INTERVAL =
      number("delta.checkpointInterval", 10, 1);
  public static final TableProperty<String> CHECKPOINT_POLICY =
      choice("delta.checkpointPolicy", "classic", "v2");
  public static final TableProperty<Boolean> STATS_AS_JSON =
      flag("delta.checkpoint.writeStatsAsJson", true);
  public static final TableProperty<Boolean> STATS_AS_STRUCT =
      flag("delta.checkpoint.writeStatsAsStruct", false);
  public static final TableProperty<Boolean> LOG_CLEANUP =
      flag("delta.enableExpiredLogCleanup", true);
  public static final TableProperty<Duration> LOG_RETENTION =
      interval("delta.logRetentionDuration", "interval 30 days");
  public static final TableProperty<Duration> DELETED_FILE_RETENTION =
      interval("delta.deletedFileRetentionDuration", "interval 1 week");

  /** Applies only where it is set: by default {@code txn} entries never expire. */
  public static final TableProperty<Duration> TRANSACTION_RETENTION =
      interval("delta.setTransactionRetentionDuration", "interval 0 days");

  public static final TableProperty<Long> INDEXED_COLUMNS =
      number("delta.dataSkippingNumIndexedCols", 32, -1);
  public static final TableProperty<List<ColumnPath>> STATS_COLUMNS =
      declare("delta.dataSkippingStatsColumns", "", "a list of columns", ColumnPath::parseList);
  public static final TableProperty<Long> STRING_PREFIX_LENGTH =
      number("delta.dataSkippingStringPrefixLength", 32, 0);

  /** In lower case. */
  public static final TableProperty<String> CODEC =
      choice(
          "delta.parquet.compression.codec",
          "snappy",
          "zstd",
          "gzip",
          "lz4",
          "lz4_raw",
          "uncompressed",
          "none");

  public static final TableProperty<Long> TARGET_FILE_SIZE =
      declare(
          "delta.targetFileSize",
          "128mb",
          "a size such as 134217728 or 128mb",
          Quantities::parseBytes);
  public static final TableProperty<Boolean> OPTIMIZE_WRITE =
      flag("delta.autoOptimize.optimizeWrite", false);
  public static final TableProperty<Boolean> AUTO_COMPACT =
      declare(
          "delta.autoOptimize.autoCompact",
          "false",
          "true or false",
          text ->
              text.equalsIgnoreCase("auto") || text.equalsIgnoreCase("legacy") || parseFlag(text));

  /** Properties of other engines, which users may set and we only store. */
  private static final List<String> FOREIGN =
      List.of(
          "delta.minReaderVersion",
          "delta.minWriterVersion",
          "delta.checkpointRetentionDuration",
          "delta.randomizeFilePrefixes",
          "delta.randomPrefixLength",
          "delta.tuneFileSizesForRewrites",
          "delta.parquet.format.version",
          "delta.isolationLevel");

  private TableProperties() {}

  /** Returns a {@code delta.*} key in its usual case, and any other key unchanged. */
  public static String canonicalKey(String key) {
    return knownKeys().stream().filter(key::equalsIgnoreCase).findFirst().orElse(key);
  }

  /** Checks properties that a user gave, and returns them with their keys in the usual case. */
  public static Map<String, String> validate(Map<String, String> properties) {
    Map<String, String> checked = new LinkedHashMap<>();
    properties.forEach(
        (typed, value) -> {
          String key = canonicalKey(typed);
          TableProperty<?> property = ALL.get(key);
          if (property != null) {
            requireNonNull(property.parse(value));
          } else if (key.startsWith("fs.")) {
            throw new DeltaException(
                "'"
                    + key
                    + "' may hold a secret, so it is never stored in a table. Set it on the catalog or in a hint.");
          } else if (key.equals("delta.isolationLevel") && !value.equals("Serializable")) {
            throw new DeltaException(
                "Spark refuses tables whose 'delta.isolationLevel' is not 'Serializable'. Use the option 'sink.isolation-level' instead.");
          } else if (key.toLowerCase(Locale.ROOT).startsWith("delta.")
              && !FOREIGN.contains(key)
              && !key.startsWith(CONSTRAINT_PREFIX)
              && !key.startsWith(FEATURE_PREFIX)) {
            throw new DeltaException(
                "Unknown table property '"
                    + key
                    + "'. Did you mean '"
                    + Spelling.nearest(key, knownKeys())
                    + "'?");
          }
          checked.put(key, value);
        });
    return checked;
  }

  private static List<String> knownKeys() {
    return Stream.concat(ALL.keySet().stream(), FOREIGN.stream()).toList();
  }

  private static <T> TableProperty<T> declare(
      String key, String defaultText, String expected, Function<String, T> parser) {
    TableProperty<T> property = new TableProperty<>(key, defaultText, expected, parser);
    ALL.put(key, property);
    return property;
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
    return declare(
        key,
        String.valueOf(byDefault),
        "a whole number of at least " + least,
        text -> {
          long value = Long.parseLong(text);
          if (value < least) {
            throw new IllegalArgumentException("too small");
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
