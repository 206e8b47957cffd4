package dev.flinkdelta.source;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.metastore.TableName;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.rows.internal.options.NameOptions;
import dev.flinkdelta.rows.internal.options.ValidatedOptions;
import dev.flinkdelta.source.internal.Changelogs;
import dev.flinkdelta.source.internal.ScanSource;
import dev.flinkdelta.source.internal.plan.LogAccess;
import dev.flinkdelta.source.internal.spec.EventTime;
import dev.flinkdelta.source.internal.spec.ReadOptions;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import java.time.Duration;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Sets up a {@link DeltaSource}. Each method sets the SQL option of the same name. A time without a
 * zone is in the JVM's zone.
 */
public final class DeltaSourceBuilder {
  private final String tablePath;
  private final boolean continuous;
  private final Map<String, String> options = new HashMap<>();
  private List<String> columns = List.of();
  private @Nullable Map<String, String> catalog;
  private @Nullable String timeColumn;
  private Duration maxOutOfOrderness = Duration.ZERO;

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

  /** Reads only these columns, in this order. */
  public DeltaSourceBuilder columnNames(String... names) {
    columns = List.of(names);
    return this;
  }

  /** Reads the table as it was at a version, with that version's schema. */
  public DeltaSourceBuilder versionAsOf(long version) {
    return set(DeltaOptions.VERSION_AS_OF, version);
  }

  /** Reads the last version committed at or before a time, such as {@code 2024-01-15 10:00:00}. */
  public DeltaSourceBuilder timestampAsOf(String time) {
    return set(DeltaOptions.TIMESTAMP_AS_OF, time);
  }

  /** Reads the commits from this version on, in place of the rows that the table has. */
  public DeltaSourceBuilder startingVersion(long version) {
    return set(DeltaOptions.STARTING_VERSION, version);
  }

  /** Takes a number, or {@code latest} for only the commits made from now on. */
  public DeltaSourceBuilder startingVersion(String version) {
    return set(DeltaOptions.STARTING_VERSION, version);
  }

  /** Reads the commits made at or after a time. */
  public DeltaSourceBuilder startingTimestamp(String time) {
    return set(DeltaOptions.STARTING_TIMESTAMP, time);
  }

  /** Ends after this version. */
  public DeltaSourceBuilder endingVersion(long version) {
    return set(DeltaOptions.ENDING_VERSION, version);
  }

  /** Ends after the last commit made at or before a time. */
  public DeltaSourceBuilder endingTimestamp(String time) {
    return set(DeltaOptions.ENDING_TIMESTAMP, time);
  }

  /** Sets the time between two looks for new commits, which is also the length of a trigger. */
  public DeltaSourceBuilder updateCheckIntervalMillis(long millis) {
    return set(DeltaOptions.UPDATE_CHECK_INTERVAL_MILLIS, millis);
  }

  /** Passes over commits that only delete rows. */
  public DeltaSourceBuilder ignoreDeletes(boolean ignore) {
    return set(DeltaOptions.IGNORE_DELETES, ignore);
  }

  /** Reads the new files of commits that change rows, which may repeat unchanged rows. */
  public DeltaSourceBuilder ignoreChanges(boolean ignore) {
    return set(DeltaOptions.IGNORE_CHANGES, ignore);
  }

  /** Passes over every commit that deletes or changes rows. */
  public DeltaSourceBuilder skipChangeCommits(boolean skip) {
    return set(DeltaOptions.SKIP_CHANGE_COMMITS, skip);
  }

  /**
   * Reads the change data feed. Its rows end with {@code _change_type}, {@code _commit_version} and
   * {@code _commit_timestamp}.
   */
  public DeltaSourceBuilder readChangeFeed(boolean read) {
    return set(DeltaOptions.READ_CHANGE_FEED, read);
  }

  /** Limits the files that a continuous source starts on in one trigger. */
  public DeltaSourceBuilder maxFilesPerTrigger(int files) {
    return set(DeltaOptions.MAX_FILES_PER_TRIGGER, files);
  }

  /** Limits the bytes that a continuous source starts on in one trigger. */
  public DeltaSourceBuilder maxBytesPerTrigger(long bytes) {
    return set(DeltaOptions.MAX_BYTES_PER_TRIGGER, bytes);
  }

  /**
   * Makes the source assign timestamps and emit watermarks; give Flink {@code noWatermarks()}.
   * Files are read oldest first, and no row of one snapshot or commit makes another of it late.
   *
   * @param column a timestamp column, or a BIGINT of epoch milliseconds
   * @param maxOutOfOrderness how much older than the newest row so far a later commit's rows may be
   */
  public DeltaSourceBuilder eventTime(String column, Duration maxOutOfOrderness) {
    this.timeColumn = column;
    this.maxOutOfOrderness = maxOutOfOrderness;
    return this;
  }

  /** Sets any option of the SQL connector, or an {@code fs.*} option of the file system. */
  public DeltaSourceBuilder option(String key, String value) {
    options.put(key, value);
    return this;
  }

  /**
   * Reads the table's schema from its log, and fixes the version that a new job starts from.
   *
   * @throws DeltaException if the table cannot be read or the options do not fit it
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
   * @param uid names the operators' state in savepoints; it must be unique in the job
   * @param keyColumns the columns that identify a row; with none, the whole row does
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
    if (catalog == null) {
      return spec(TableRef.of(tablePath, given), given);
    }
    Entry.Table named =
        new TableName(catalog, tablePath, ValidatedOptions.of(given).fsOptions()).require();
    return spec(named.table(), NameOptions.under(given, named));
  }

  private ScanSpec spec(TableRef table, Map<String, String> given) {
    ReadOptions read = ReadOptions.ofBuilder(table, given, continuous, ZoneId.systemDefault());
    ScanSpec spec = LogAccess.open(table, read).select(columns);
    return timeColumn == null
        ? spec
        : spec.with(spec.query().withEventTime(EventTime.of(spec, timeColumn, maxOutOfOrderness)));
  }

  private DeltaSourceBuilder set(ConfigOption<?> option, Object value) {
    return option(option.key(), value.toString());
  }
}
