package dev.flinkdelta.rows.internal.options;

import dev.flinkdelta.core.internal.txn.IsolationLevel;
import dev.flinkdelta.core.internal.txn.RetryPolicy;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.ReadableConfig;

/** Every option of the connector, for SQL and DataStream alike. docs/options.md is made from it. */
public final class DeltaOptions {
  /** Goes before the name of an option that is stored as a table property. */
  public static final String STORED_PREFIX = "flink.option.";

  private static final Map<ConfigOption<?>, Scope> ALL = new LinkedHashMap<>();

  /** What an option affects. */
  public enum Scope {
    TABLE,
    READ,
    WRITE
  }

  /** How a query reads. */
  public enum Mode {
    BATCH,
    STREAMING
  }

  /** Which partitions an overwrite replaces. */
  public enum PartitionOverwriteMode {
    STATIC,
    DYNAMIC
  }

  public static final ConfigOption<String> TABLE_PATH =
      declare(
          Scope.TABLE,
          text("table-path").withFallbackKeys("path", "table_path"),
          "The table's folder or URI.");

  public static final ConfigOption<Mode> MODE =
      read(
          ConfigOptions.key("mode").enumType(Mode.class).noDefaultValue(),
          "`batch` reads one version; `streaming` goes on to later ones. By default a read follows the job's runtime mode.");
  public static final ConfigOption<Long> VERSION_AS_OF =
      read(number("versionAsOf"), "Reads this version.");
  public static final ConfigOption<String> TIMESTAMP_AS_OF =
      read(text("timestampAsOf"), "Reads the version that was current at this time.");
  public static final ConfigOption<String> STARTING_VERSION =
      read(
          text("startingVersion"),
          "Starts with the changes of this version, not with a snapshot. `latest` starts after the current one.");
  public static final ConfigOption<String> STARTING_TIMESTAMP =
      read(
          text("startingTimestamp"),
          "Starts with the first version committed at or after this time.");
  public static final ConfigOption<Long> ENDING_VERSION =
      read(number("endingVersion"), "Ends after this version.");
  public static final ConfigOption<String> ENDING_TIMESTAMP =
      read(
          text("endingTimestamp"), "Ends after the last version committed at or before this time.");
  public static final ConfigOption<Long> UPDATE_CHECK_INTERVAL_MILLIS =
      read(
          ConfigOptions.key("updateCheckIntervalMillis").longType().defaultValue(100L),
          "How often a stream looks for a new version.");
  public static final ConfigOption<Boolean> IGNORE_DELETES =
      read(flag("ignoreDeletes"), "A stream passes over commits that only delete rows.");
  public static final ConfigOption<Boolean> IGNORE_CHANGES =
      read(
          flag("ignoreChanges"),
          "A stream emits the files that an update or delete wrote, so rows may repeat.");
  public static final ConfigOption<Boolean> SKIP_CHANGE_COMMITS =
      read(
          flag("skipChangeCommits"),
          "A stream passes over every commit that updates or deletes rows.");
  public static final ConfigOption<Boolean> READ_CHANGE_FEED =
      read(
          flag("readChangeFeed"),
          "Reads changes, with `_change_type`, `_commit_version` and `_commit_timestamp`.");
  public static final ConfigOption<Integer> MAX_FILES_PER_TRIGGER =
      read(
          ConfigOptions.key("maxFilesPerTrigger").intType().noDefaultValue(),
          "The most files that a stream takes up in one update check.");
  public static final ConfigOption<MemorySize> MAX_BYTES_PER_TRIGGER =
      read(
          size("maxBytesPerTrigger").noDefaultValue(),
          "The most bytes that a stream takes up in one update check; at least one file.");
  public static final ConfigOption<Boolean> SCAN_CHANGELOG =
      read(
          flag("scan.changelog"),
          "Reads the table as a Flink changelog, with its updates and deletes.");
  public static final ConfigOption<Integer> SCAN_PARALLELISM =
      read(
          ConfigOptions.key("scan.parallelism").intType().noDefaultValue(),
          "The number of readers.");
  public static final ConfigOption<MemorySize> SCAN_SPLIT_SIZE =
      read(
          size("scan.split-size").defaultValue(MemorySize.ofMebiBytes(128)),
          "Larger files are shared among readers.");
  public static final ConfigOption<Long> LOOKUP_CACHE_MAX_ROWS =
      read(
          ConfigOptions.key("lookup.cache.max-rows").longType().defaultValue(1_000_000L),
          "The most rows of this table that each task of a lookup join may hold in its heap.");

  public static final ConfigOption<Boolean> MERGE_SCHEMA =
      write(
          flag("mergeSchema"),
          "Adds the job's new columns to the table, and widens types where the table allows it.");
  public static final ConfigOption<Boolean> OVERWRITE_SCHEMA =
      write(
          flag("overwriteSchema"),
          "An overwrite also replaces the table's schema and partitioning.");
  public static final ConfigOption<String> REPLACE_WHERE =
      write(
          text("replaceWhere"),
          "An overwrite replaces only the rows that match this Spark SQL condition.");
  public static final ConfigOption<PartitionOverwriteMode> PARTITION_OVERWRITE_MODE =
      write(
          ConfigOptions.key("partitionOverwriteMode")
              .enumType(PartitionOverwriteMode.class)
              .defaultValue(PartitionOverwriteMode.STATIC),
          "With `dynamic`, an overwrite replaces only the partitions that get rows.");
  public static final ConfigOption<String> USER_METADATA =
      write(text("userMetadata"), "Text to keep with each commit in the table's history.");
  public static final ConfigOption<Integer> SINK_PARALLELISM =
      write(
          ConfigOptions.key("sink.parallelism").intType().noDefaultValue(),
          "The number of writers.");
  public static final ConfigOption<MemorySize> SINK_TARGET_FILE_SIZE =
      write(
          size("sink.target-file-size").noDefaultValue(),
          "A writer starts a new file at this size. By default, the table's `delta.targetFileSize`.");
  public static final ConfigOption<MemorySize> SINK_BUFFER_SIZE =
      write(
          size("sink.buffer-size").defaultValue(MemorySize.ofMebiBytes(64)),
          "The memory of one writer, for all its partitions together.");
  public static final ConfigOption<Boolean> SINK_ALLOW_REWIND =
      write(
          flag("sink.allow-rewind"),
          "Lets a job go on from a savepoint that is older than its last commit. Rows since then are written again.");
  public static final ConfigOption<String> SINK_DEAD_LETTER_PATH =
      write(
          text("sink.dead-letter-path"),
          "A Delta table that takes bad rows, with the reason. Without it a bad row fails the job.");
  public static final ConfigOption<Integer> SINK_MAX_COLUMNS =
      write(
          ConfigOptions.key("sink.max-columns").intType().defaultValue(1000),
          "How many fields, nested ones too, JSON and Avro records may grow a table to.");
  public static final ConfigOption<Integer> SINK_MAX_NESTING =
      write(
          ConfigOptions.key("sink.max-nesting").intType().defaultValue(16),
          "How many levels of rows, arrays and maps a JSON or Avro record may bring.");
  public static final ConfigOption<Integer> SINK_MAX_TABLES =
      write(
          ConfigOptions.key("sink.max-tables").intType().defaultValue(256),
          "How many tables one writer may route records to.");
  public static final ConfigOption<String> SINK_ORDERING_COLUMN =
      write(
          text("sink.ordering-column"),
          "In upserts, a change with a lower value here never replaces one with a higher.");
  public static final ConfigOption<Duration> SINK_TOMBSTONE_TTL =
      write(
          duration("sink.tombstone-ttl", Duration.ofDays(1)),
          "With an ordering column, how long a delete keeps older changes from bringing its row back.");
  public static final ConfigOption<Integer> SINK_COMPACTION_MIN_FILES =
      write(
          ConfigOptions.key("sink.compaction.min-files").intType().defaultValue(16),
          "With `delta.autoOptimize.autoCompact`, the number of small files at which a partition is compacted.");
  public static final ConfigOption<Duration> SINK_VACUUM_INTERVAL =
      write(
          ConfigOptions.key("sink.vacuum-interval").durationType().noDefaultValue(),
          "How often a streaming sink runs VACUUM with the table's retention. By default it never does.");
  public static final ConfigOption<IsolationLevel> SINK_ISOLATION_LEVEL =
      write(
          ConfigOptions.key("sink.isolation-level")
              .enumType(IsolationLevel.class)
              .defaultValue(IsolationLevel.SERIALIZABLE),
          "With `WriteSerializable`, a plain append by another writer never fails an UPDATE, DELETE or MERGE.");
  public static final ConfigOption<Integer> COMMIT_MAX_RETRIES =
      write(
          ConfigOptions.key("sink.commit.max-retries")
              .intType()
              .defaultValue(RetryPolicy.DEFAULT.maxRetries()),
          "How often a commit is tried again after other writers took its version.");
  public static final ConfigOption<Integer> STATEMENT_MAX_RERUNS =
      write(
          ConfigOptions.key("sink.statement.max-reruns").intType().defaultValue(3),
          "How often `DeltaSql`, `DeltaTable` and the command run an UPDATE, DELETE or MERGE again after another writer changed rows that it depends on.");
  public static final ConfigOption<Duration> COMMIT_MIN_BACKOFF =
      write(
          duration("sink.commit.min-backoff", RetryPolicy.DEFAULT.minBackoff()),
          "The first pause between tries. It doubles each time.");
  public static final ConfigOption<Duration> COMMIT_MAX_BACKOFF =
      write(
          duration("sink.commit.max-backoff", RetryPolicy.DEFAULT.maxBackoff()),
          "The longest pause between tries.");
  public static final ConfigOption<Duration> COMMIT_TIMEOUT =
      write(
          duration("sink.commit.timeout", RetryPolicy.DEFAULT.timeout()),
          "How long a commit waits for a store that fails or does not answer.");

  private DeltaOptions() {}

  /** Returns the options in the order of their declaration. */
  public static Map<ConfigOption<?>, Scope> all() {
    return Collections.unmodifiableMap(ALL);
  }

  public static RetryPolicy retryPolicy(ReadableConfig options) {
    return new RetryPolicy(
        options.get(COMMIT_MAX_RETRIES),
        options.get(COMMIT_MIN_BACKOFF),
        options.get(COMMIT_MAX_BACKOFF),
        options.get(COMMIT_TIMEOUT));
  }

  private static <T> ConfigOption<T> declare(
      Scope scope, ConfigOption<T> option, String description) {
    ConfigOption<T> described = option.withDescription(description);
    ALL.put(described, scope);
    return described;
  }

  private static <T> ConfigOption<T> read(ConfigOption<T> option, String description) {
    return declare(Scope.READ, option, description);
  }

  private static <T> ConfigOption<T> write(ConfigOption<T> option, String description) {
    return declare(Scope.WRITE, option, description);
  }

  private static ConfigOption<String> text(String key) {
    return ConfigOptions.key(key).stringType().noDefaultValue();
  }

  private static ConfigOption<Long> number(String key) {
    return ConfigOptions.key(key).longType().noDefaultValue();
  }

  private static ConfigOption<Boolean> flag(String key) {
    return ConfigOptions.key(key).booleanType().defaultValue(false);
  }

  private static ConfigOption<Duration> duration(String key, Duration byDefault) {
    return ConfigOptions.key(key).durationType().defaultValue(byDefault);
  }

  private static ConfigOptions.TypedConfigOptionBuilder<MemorySize> size(String key) {
    return ConfigOptions.key(key).memoryType();
  }
}
