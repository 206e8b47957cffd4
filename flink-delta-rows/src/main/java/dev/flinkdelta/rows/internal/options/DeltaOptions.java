package dev.flinkdelta.rows.internal.options;

import static dev.flinkdelta.rows.internal.options.OptionList.duration;
import static dev.flinkdelta.rows.internal.options.OptionList.flag;
import static dev.flinkdelta.rows.internal.options.OptionList.number;
import static dev.flinkdelta.rows.internal.options.OptionList.size;
import static dev.flinkdelta.rows.internal.options.OptionList.text;

import dev.flinkdelta.core.internal.txn.IsolationLevel;
import dev.flinkdelta.core.internal.txn.RetryPolicy;
import java.time.Duration;
import java.util.Map;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.ReadableConfig;

/**
 * The general options of the connector, for SQL and DataStream alike. docs/options.md is made from
 * {@link #all}.
 */
public final class DeltaOptions {
  /** Goes before the name of an option that is stored as a table property. */
  public static final String STORED_PREFIX = "flink.option.";

  private static final OptionList OPTIONS = new OptionList();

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
      OPTIONS.declare(
          Scope.TABLE,
          text("table-path").withFallbackKeys("path", "table_path"),
          "The table's folder or URI.");

  public static final ConfigOption<MemorySize> ROW_STORE_SIZE =
      OPTIONS.declare(
          Scope.TABLE,
          size("row-store.size").defaultValue(MemorySize.ofMebiBytes(16 << 10)),
          "The local disk that one task may use for copies of rows, which change feeds, merge engines and lookup joins need. Rows beyond it are read from the table, which is slower.");

  public static final ConfigOption<Mode> MODE =
      OPTIONS.read(
          ConfigOptions.key("mode").enumType(Mode.class).noDefaultValue(),
          "`batch` reads one version; `streaming` goes on to later ones. By default a read follows the job's runtime mode.");
  public static final ConfigOption<Long> VERSION_AS_OF =
      OPTIONS.read(number("versionAsOf"), "Reads this version.");
  public static final ConfigOption<String> TIMESTAMP_AS_OF =
      OPTIONS.read(text("timestampAsOf"), "Reads the version that was current at this time.");
  public static final ConfigOption<String> STARTING_VERSION =
      OPTIONS.read(
          text("startingVersion"),
          "Starts with the changes of this version, not with a snapshot. `latest` starts after the current one.");
  public static final ConfigOption<String> STARTING_TIMESTAMP =
      OPTIONS.read(
          text("startingTimestamp"),
          "Starts with the first version committed at or after this time.");
  public static final ConfigOption<Long> ENDING_VERSION =
      OPTIONS.read(number("endingVersion"), "Ends after this version.");
  public static final ConfigOption<String> ENDING_TIMESTAMP =
      OPTIONS.read(
          text("endingTimestamp"), "Ends after the last version committed at or before this time.");
  public static final ConfigOption<Long> UPDATE_CHECK_INTERVAL_MILLIS =
      OPTIONS.read(
          ConfigOptions.key("updateCheckIntervalMillis").longType().defaultValue(100L),
          "How often a stream looks for a new version. Unless it is set, an idle stream on a remote store slows down to one look a second.");
  public static final ConfigOption<Boolean> IGNORE_DELETES =
      OPTIONS.read(flag("ignoreDeletes"), "A stream passes over commits that only delete rows.");
  public static final ConfigOption<Boolean> IGNORE_CHANGES =
      OPTIONS.read(
          flag("ignoreChanges"),
          "A stream emits the files that an update or delete wrote, so rows may repeat.");
  public static final ConfigOption<Boolean> SKIP_CHANGE_COMMITS =
      OPTIONS.read(
          flag("skipChangeCommits"),
          "A stream passes over every commit that updates or deletes rows.");
  public static final ConfigOption<Boolean> READ_CHANGE_FEED =
      OPTIONS.read(
          flag("readChangeFeed"),
          "Reads changes, with `_change_type`, `_commit_version` and `_commit_timestamp`.");
  public static final ConfigOption<Integer> MAX_FILES_PER_TRIGGER =
      OPTIONS.read(
          ConfigOptions.key("maxFilesPerTrigger").intType().noDefaultValue(),
          "The most files that a stream takes up in one update check.");
  public static final ConfigOption<MemorySize> MAX_BYTES_PER_TRIGGER =
      OPTIONS.read(
          size("maxBytesPerTrigger").noDefaultValue(),
          "The most bytes that a stream takes up in one update check; at least one file.");
  public static final ConfigOption<Boolean> SCAN_CHANGELOG =
      OPTIONS.read(
          flag("scan.changelog"),
          "Reads the table as a Flink changelog, with its updates and deletes.");
  public static final ConfigOption<Integer> SCAN_PARALLELISM =
      OPTIONS.read(
          ConfigOptions.key("scan.parallelism").intType().noDefaultValue(),
          "The number of readers.");
  public static final ConfigOption<MemorySize> SCAN_SPLIT_SIZE =
      OPTIONS.read(
          size("scan.split-size").defaultValue(MemorySize.ofMebiBytes(128)),
          "Larger files are shared among readers.");
  public static final ConfigOption<Boolean> MERGE_SCHEMA =
      OPTIONS.write(
          flag("mergeSchema"),
          "Adds the job's new columns to the table, and widens types where the table allows it.");
  public static final ConfigOption<Boolean> OVERWRITE_SCHEMA =
      OPTIONS.write(
          flag("overwriteSchema"),
          "An overwrite also replaces the table's schema and partitioning.");
  public static final ConfigOption<String> REPLACE_WHERE =
      OPTIONS.write(
          text("replaceWhere"),
          "An overwrite replaces only the rows that match this Spark SQL condition.");
  public static final ConfigOption<PartitionOverwriteMode> PARTITION_OVERWRITE_MODE =
      OPTIONS.write(
          ConfigOptions.key("partitionOverwriteMode")
              .enumType(PartitionOverwriteMode.class)
              .defaultValue(PartitionOverwriteMode.STATIC),
          "With `dynamic`, an overwrite replaces only the partitions that get rows.");
  public static final ConfigOption<String> USER_METADATA =
      OPTIONS.write(text("userMetadata"), "Text to keep with each commit in the table's history.");
  public static final ConfigOption<Integer> SINK_PARALLELISM =
      OPTIONS.write(
          ConfigOptions.key("sink.parallelism").intType().noDefaultValue(),
          "The number of writers.");
  public static final ConfigOption<MemorySize> SINK_TARGET_FILE_SIZE =
      OPTIONS.write(
          size("sink.target-file-size").noDefaultValue(),
          "A writer starts a new file at this size. By default, the table's `delta.targetFileSize`.");
  public static final ConfigOption<MemorySize> SINK_BUFFER_SIZE =
      OPTIONS.write(
          size("sink.buffer-size").defaultValue(MemorySize.ofMebiBytes(64)),
          "The memory of one writer, for all its partitions together.");
  public static final ConfigOption<Boolean> SINK_ALLOW_REWIND =
      OPTIONS.write(
          flag("sink.allow-rewind"),
          "Lets a job go on from a savepoint that is older than its last commit. Rows since then are written again.");
  public static final ConfigOption<String> SINK_DEAD_LETTER_PATH =
      OPTIONS.write(
          text("sink.dead-letter-path"),
          "A Delta table that takes bad rows, with the reason. Without it a bad row fails the job.");
  public static final ConfigOption<String> SINK_ORDERING_COLUMN =
      OPTIONS.write(
          text("sink.ordering-column"),
          "In upserts, a change with a lower value here never replaces one with a higher.");
  public static final ConfigOption<Duration> SINK_TOMBSTONE_TTL =
      OPTIONS.write(
          duration("sink.tombstone-ttl", Duration.ofDays(1)),
          "With an ordering column, how long a delete keeps older changes from bringing its row back.");
  public static final ConfigOption<Integer> SINK_COMPACTION_MIN_FILES =
      OPTIONS.write(
          ConfigOptions.key("sink.compaction.min-files").intType().defaultValue(16),
          "With `delta.autoOptimize.autoCompact`, the number of small files at which a partition is compacted.");
  public static final ConfigOption<Duration> SINK_VACUUM_INTERVAL =
      OPTIONS.write(
          ConfigOptions.key("sink.vacuum-interval").durationType().noDefaultValue(),
          "How often a streaming sink runs VACUUM with the table's retention. By default it never does.");
  public static final ConfigOption<IsolationLevel> SINK_ISOLATION_LEVEL =
      OPTIONS.write(
          ConfigOptions.key("sink.isolation-level")
              .enumType(IsolationLevel.class)
              .defaultValue(IsolationLevel.SERIALIZABLE),
          "With `WriteSerializable`, a plain append by another writer never fails an UPDATE, DELETE or MERGE.");
  public static final ConfigOption<Integer> COMMIT_MAX_RETRIES =
      OPTIONS.write(
          ConfigOptions.key("sink.commit.max-retries")
              .intType()
              .defaultValue(RetryPolicy.DEFAULT.maxRetries()),
          "How often a commit is tried again after other writers took its version.");
  public static final ConfigOption<Integer> STATEMENT_MAX_RERUNS =
      OPTIONS.write(
          ConfigOptions.key("sink.statement.max-reruns").intType().defaultValue(3),
          "How often `DeltaSql`, `DeltaTable` and the command run an UPDATE, DELETE or MERGE again after another writer changed rows that it depends on.");
  public static final ConfigOption<Duration> COMMIT_MIN_BACKOFF =
      OPTIONS.write(
          duration("sink.commit.min-backoff", RetryPolicy.DEFAULT.minBackoff()),
          "The first pause between tries. It doubles each time.");
  public static final ConfigOption<Duration> COMMIT_MAX_BACKOFF =
      OPTIONS.write(
          duration("sink.commit.max-backoff", RetryPolicy.DEFAULT.maxBackoff()),
          "The longest pause between tries.");
  public static final ConfigOption<Duration> COMMIT_TIMEOUT =
      OPTIONS.write(
          duration("sink.commit.timeout", RetryPolicy.DEFAULT.timeout()),
          "How long a commit waits for a store that fails or does not answer.");

  private static final Map<ConfigOption<?>, Scope> ALL =
      OptionList.join(
          OPTIONS,
          ConsumerOptions.OPTIONS,
          LookupOptions.OPTIONS,
          RecordOptions.OPTIONS,
          TimeOptions.OPTIONS,
          MirrorOptions.OPTIONS);

  private DeltaOptions() {}

  /** Returns these options and those of every other topic, in the order of their declaration. */
  public static Map<ConfigOption<?>, Scope> all() {
    return ALL;
  }

  public static RetryPolicy retryPolicy(ReadableConfig options) {
    return new RetryPolicy(
        options.get(COMMIT_MAX_RETRIES),
        options.get(COMMIT_MIN_BACKOFF),
        options.get(COMMIT_MAX_BACKOFF),
        options.get(COMMIT_TIMEOUT));
  }
}
