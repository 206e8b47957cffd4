package dev.flinkdelta.source;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.rows.internal.options.ConsumerOptions;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.source.internal.BuilderScans;
import dev.flinkdelta.source.internal.Changelogs;
import dev.flinkdelta.source.internal.ScanSource;
import dev.flinkdelta.source.internal.spec.EventTime;
import dev.flinkdelta.source.internal.spec.ReadOptions;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.annotation.Public;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Configures a {@link DeltaSource}, whose static methods give a builder.
 *
 * <pre>{@code
 * DeltaSource source = DeltaSource.forBoundedRowData("s3://lake/events")
 *     .columnNames("id", "amount")
 *     .versionAsOf(3)
 *     .build();
 * }</pre>
 *
 * <p>Each setter returns this builder, and most set the SQL option of the same name. Values are
 * checked when the source is built. A time is text such as {@code 2024-01-15 10:00:00}, in the
 * JVM's zone unless it names one.
 *
 * <p>Give at most one start: {@link #versionAsOf}, {@link #timestampAsOf}, {@code startingVersion}
 * or {@link #startingTimestamp}. A restored job goes on from its state, and keeps the end that it
 * had.
 */
@Public
public final class DeltaSourceBuilder {
  private final String tablePath;
  private final boolean continuous;
  private final Map<String, String> options = new HashMap<>();
  private List<String> columns = List.of();
  private @Nullable Map<String, String> catalog;
  private @Nullable String timeColumn;
  private Duration maxOutOfOrderness = Duration.ZERO;
  private boolean sourceWatermark;

  DeltaSourceBuilder(String tablePath, boolean continuous) {
    this.tablePath = tablePath;
    this.continuous = continuous;
  }

  /**
   * Takes the table from a catalog, so that the path is a name such as {@code sales.orders}. The
   * options that the table was created with apply, unless this builder sets them.
   *
   * @param catalogOptions the options of {@code CREATE CATALOG}
   */
  public DeltaSourceBuilder catalog(Map<String, String> catalogOptions) {
    catalog = Map.copyOf(catalogOptions);
    return this;
  }

  /**
   * Reads only the named columns, in this order. Case is ignored, and no names means all columns.
   */
  public DeltaSourceBuilder columnNames(String... names) {
    columns = List.of(names);
    return this;
  }

  /**
   * Reads the table as it was at a version, with that version's schema. A continuous source then
   * follows the commits after it.
   */
  public DeltaSourceBuilder versionAsOf(long version) {
    return set(DeltaOptions.VERSION_AS_OF, version);
  }

  /** Does the same as {@link #versionAsOf} for the last version committed at or before a time. */
  public DeltaSourceBuilder timestampAsOf(String time) {
    return set(DeltaOptions.TIMESTAMP_AS_OF, time);
  }

  /**
   * Reads the commits from this version on, itself included, in place of the rows that the table
   * has. The log must still hold that commit. A continuous source may also name the next version.
   */
  public DeltaSourceBuilder startingVersion(long version) {
    return set(DeltaOptions.STARTING_VERSION, version);
  }

  /**
   * Does the same as {@link #startingVersion(long)} for a version as text. For {@code latest},
   * reads only the commits made after the source is built.
   */
  public DeltaSourceBuilder startingVersion(String version) {
    return set(DeltaOptions.STARTING_VERSION, version);
  }

  /** Reads the commits made at or after a time, in place of the rows that the table has. */
  public DeltaSourceBuilder startingTimestamp(String time) {
    return set(DeltaOptions.STARTING_TIMESTAMP, time);
  }

  /**
   * Ends the source after this version. A bounded source also needs a starting version or time,
   * unless it reads the change data feed.
   */
  public DeltaSourceBuilder endingVersion(long version) {
    return set(DeltaOptions.ENDING_VERSION, version);
  }

  /** Does the same as {@link #endingVersion} for the last commit made at or before a time. */
  public DeltaSourceBuilder endingTimestamp(String time) {
    return set(DeltaOptions.ENDING_TIMESTAMP, time);
  }

  /**
   * Sets how often a continuous source checks for new commits, by default every 100 ms. One such
   * interval is a trigger, which {@link #maxFilesPerTrigger} and {@link #maxBytesPerTrigger} limit.
   */
  public DeltaSourceBuilder updateCheckIntervalMillis(long millis) {
    return set(DeltaOptions.UPDATE_CHECK_INTERVAL_MILLIS, millis);
  }

  /** If true, skips commits that only delete rows, which by default fail the job. */
  public DeltaSourceBuilder ignoreDeletes(boolean ignore) {
    return set(DeltaOptions.IGNORE_DELETES, ignore);
  }

  /**
   * If true, reads the new files of commits that update or delete rows, which by default fail the
   * job. Unchanged rows that such a commit copied are emitted again, and no row is retracted.
   */
  public DeltaSourceBuilder ignoreChanges(boolean ignore) {
    return set(DeltaOptions.IGNORE_CHANGES, ignore);
  }

  /**
   * If true, skips every commit that updates or deletes rows, including any rows that it inserts.
   * This takes precedence over {@link #ignoreChanges}.
   */
  public DeltaSourceBuilder skipChangeCommits(boolean skip) {
    return set(DeltaOptions.SKIP_CHANGE_COMMITS, skip);
  }

  /**
   * If true, reads the change data feed. Its rows end with {@code _change_type}, {@code
   * _commit_version} and {@code _commit_timestamp}. A bounded source reads it from version 0,
   * unless it is given a starting version or time.
   */
  public DeltaSourceBuilder readChangeFeed(boolean read) {
    return set(DeltaOptions.READ_CHANGE_FEED, read);
  }

  /**
   * Limits the files that a continuous source starts on in one trigger. By default, all may start.
   */
  public DeltaSourceBuilder maxFilesPerTrigger(int files) {
    return set(DeltaOptions.MAX_FILES_PER_TRIGGER, files);
  }

  /**
   * Limits the bytes that a continuous source starts on in one trigger. The limit is soft: the last
   * split of a trigger may exceed it. By default there is none.
   */
  public DeltaSourceBuilder maxBytesPerTrigger(long bytes) {
    return set(DeltaOptions.MAX_BYTES_PER_TRIGGER, bytes);
  }

  /**
   * Makes a continuous source record its progress beside the table, under a name that no other
   * running source uses. A job without state resumes from there, whatever its start says, and may
   * repeat the last versions. This project's VACUUM and log clean-up keep what it has yet to read.
   */
  public DeltaSourceBuilder consumerId(String id) {
    return set(ConsumerOptions.CONSUMER_ID, id);
  }

  /**
   * Sets how long the files that a consumer has yet to read are kept once its job has stopped. By
   * default they are kept until the consumer is dropped.
   */
  public DeltaSourceBuilder consumerExpirationTime(Duration time) {
    return set(ConsumerOptions.CONSUMER_EXPIRATION_TIME, time.toMillis() + " ms");
  }

  /**
   * Makes the source assign timestamps and emit watermarks; give Flink {@code noWatermarks()}.
   * Files are read oldest first, and no row of one snapshot or commit makes another of it late.
   *
   * @param column a timestamp, or a BIGINT of epoch milliseconds, among the columns that are read.
   *     A NULL in it fails the job.
   * @param maxOutOfOrderness how much older than the newest row so far a later commit's rows may be
   */
  public DeltaSourceBuilder eventTime(String column, Duration maxOutOfOrderness) {
    this.timeColumn = column;
    this.maxOutOfOrderness = maxOutOfOrderness;
    this.sourceWatermark = false;
    return this;
  }

  /**
   * Does the same as {@link #eventTime}, but emits the watermark that the table's writers recorded,
   * as {@code SOURCE_WATERMARK()} does in SQL. No watermark comes until a writer has recorded one.
   */
  public DeltaSourceBuilder sourceWatermark(String column) {
    eventTime(column, Duration.ZERO).sourceWatermark = true;
    return this;
  }

  /**
   * Sets an option under its name in SQL, or an {@code fs.*} option of the file system.
   *
   * @param key the name, such as {@code scan.split-size}
   * @param value the value as text
   */
  public DeltaSourceBuilder option(String key, String value) {
    options.put(key, value);
    return this;
  }

  /**
   * Reads the table's schema from its log, and fixes the version that a new job starts from.
   *
   * @return the source, for {@code StreamExecutionEnvironment.fromSource}
   * @throws DeltaException if the table cannot be read, the options or columns do not fit it, or
   *     {@code scan.changelog} is set, which needs {@link #buildChangelog}
   */
  public DeltaSource build() {
    ScanSpec spec = spec(options);
    if (spec.options().mode() == ReadOptions.Mode.CHANGELOG) {
      throw new DeltaException(
          "Cannot read "
              + spec.table()
              + " as a changelog with a source alone, because a second operator puts the changes"
              + " in order. Call buildChangelog in place of build.");
    }
    return new DeltaSource(new ScanSource(spec));
  }

  /**
   * Adds the table to a job as a changelog: inserts, deletes, and with a key, updates. It works on
   * any table. Each key's changes arrive in version order, retractions first.
   *
   * <pre>{@code
   * DataStream<RowData> changes =
   *     DeltaSource.forContinuousRowData(path).buildChangelog(env, "orders", "id");
   * }</pre>
   *
   * @param env the environment of the job
   * @param uid names the operators' state in savepoints; it must be unique in the job
   * @param keyColumns the columns that identify a row; with none, the whole row does
   * @return the changes, each marked by its {@code RowKind}
   * @throws DeltaException if the table cannot be read, the options do not fit it, a key column is
   *     not read, or {@link #readChangeFeed} is set
   */
  public DataStream<RowData> buildChangelog(
      StreamExecutionEnvironment env, String uid, String... keyColumns) {
    Map<String, String> all = new HashMap<>(options);
    all.put(DeltaOptions.SCAN_CHANGELOG.key(), "true");
    ScanSpec spec = spec(all);
    List<String> key = List.of(keyColumns);
    key.forEach(spec::indexOf);
    return Changelogs.read(env, spec, key, role -> Optional.of(uid + "-" + role));
  }

  private ScanSpec spec(Map<String, String> given) {
    ScanSpec spec = BuilderScans.open(tablePath, catalog, given, continuous).select(columns);
    if (timeColumn == null) {
      return spec;
    }
    EventTime time = EventTime.of(spec, timeColumn, maxOutOfOrderness);
    return spec.with(
        spec.query().withEventTime(sourceWatermark ? time.withTableWatermark() : time));
  }

  private DeltaSourceBuilder set(ConfigOption<?> option, Object value) {
    return option(option.key(), value.toString());
  }
}
