package dev.flinkdelta.source.internal.spec;

import static dev.flinkdelta.rows.internal.options.DeltaOptions.ENDING_TIMESTAMP;
import static dev.flinkdelta.rows.internal.options.DeltaOptions.ENDING_VERSION;
import static dev.flinkdelta.rows.internal.options.DeltaOptions.READ_CHANGE_FEED;
import static dev.flinkdelta.rows.internal.options.DeltaOptions.SCAN_CHANGELOG;
import static dev.flinkdelta.rows.internal.options.DeltaOptions.STARTING_TIMESTAMP;
import static dev.flinkdelta.rows.internal.options.DeltaOptions.STARTING_VERSION;
import static dev.flinkdelta.rows.internal.options.DeltaOptions.TIMESTAMP_AS_OF;
import static dev.flinkdelta.rows.internal.options.DeltaOptions.VERSION_AS_OF;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.Timestamps;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.rows.internal.options.TimeOptions;
import dev.flinkdelta.rows.internal.options.ValidatedOptions;
import java.io.Serializable;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * A scan's options, checked against each other.
 *
 * @param zone the zone of times that name none
 */
public record ReadOptions(Configuration config, Mode mode, boolean continuous, ZoneId zone)
    implements Serializable {
  private static final long IDLE_CHECK_MILLIS = 1000;

  /** The {@code startingVersion} that means the commits from now on. */
  public static final String LATEST = "latest";

  /** What a scan makes of the commits it reads. */
  public enum Mode {
    APPENDS,
    CHANGE_FEED,
    CHANGELOG
  }

  public static ReadOptions ofBuilder(
      TableRef table, Map<String, String> options, boolean continuous, ZoneId zone) {
    Configuration config = ValidatedOptions.of(options).config();
    if (config.getOptional(DeltaOptions.MODE).isPresent() && isStreaming(config) != continuous) {
      throw refusal(table, "'mode' contradicts the builder. Leave it out.");
    }
    return new ReadOptions(config, modeOf(config), continuous, zone).checked(table);
  }

  /** Follows the job's runtime mode where the options leave a choice. */
  public static ReadOptions ofSql(
      TableRef table, Map<String, String> options, boolean streamingJob, ZoneId zone) {
    Configuration config = ValidatedOptions.of(options).config();
    boolean continuous =
        config.getOptional(DeltaOptions.MODE).isPresent()
            ? isStreaming(config)
            : streamingJob && given(config, VERSION_AS_OF, TIMESTAMP_AS_OF).isEmpty();
    ReadOptions read = new ReadOptions(config, modeOf(config), continuous, zone).checked(table);
    // The changelog of one snapshot is its rows.
    return read.mode == Mode.CHANGELOG && !continuous && read.startsWithSnapshot()
        ? new ReadOptions(config, Mode.APPENDS, false, zone)
        : read;
  }

  /** Returns the options of a changelog that keeps an exact copy of the table. */
  public ReadOptions asChangelog() {
    Configuration exact = new Configuration(config).set(TimeOptions.IGNORE_EXPIRY, false);
    return new ReadOptions(exact, Mode.CHANGELOG, continuous, zone);
  }

  /** The change feed shows expiry by default, because Spark's does. */
  public boolean ignoresExpiry() {
    return config.getOptional(TimeOptions.IGNORE_EXPIRY).orElse(mode != Mode.CHANGE_FEED);
  }

  public boolean isTimeTravel() {
    return !given(config, VERSION_AS_OF, TIMESTAMP_AS_OF).isEmpty();
  }

  public boolean startsWithSnapshot() {
    return given(config, STARTING_VERSION, STARTING_TIMESTAMP).isEmpty()
        && (continuous || mode != Mode.CHANGE_FEED);
  }

  public boolean readsOneSnapshot() {
    return !continuous && startsWithSnapshot();
  }

  public Optional<Instant> time(ConfigOption<String> option) {
    return config.getOptional(option).map(text -> Timestamps.parse(text, zone));
  }

  /** Unless an interval is set, a stream slows down when it is idle and its looks are requests. */
  public Pace pace(TableRef table) {
    long interval = config.get(DeltaOptions.UPDATE_CHECK_INTERVAL_MILLIS);
    boolean free = table.root().isLocal() && !table.backend().isCatalogManaged();
    long idle =
        free || config.contains(DeltaOptions.UPDATE_CHECK_INTERVAL_MILLIS)
            ? interval
            : IDLE_CHECK_MILLIS;
    if (!continuous) {
      return new Pace(interval, idle, Pace.UNLIMITED, Pace.UNLIMITED);
    }
    return new Pace(
        interval,
        idle,
        config
            .getOptional(DeltaOptions.MAX_FILES_PER_TRIGGER)
            .map(Integer::longValue)
            .orElse(Pace.UNLIMITED),
        config
            .getOptional(DeltaOptions.MAX_BYTES_PER_TRIGGER)
            .map(MemorySize::getBytes)
            .orElse(Pace.UNLIMITED));
  }

  public long splitSize() {
    return config.get(DeltaOptions.SCAN_SPLIT_SIZE).getBytes();
  }

  public Optional<Integer> parallelism() {
    return config.getOptional(DeltaOptions.SCAN_PARALLELISM);
  }

  /**
   * Returns the scan's column for a name. In a change feed, {@code _change_type} and the two commit
   * columns come from the feed and not from the table.
   */
  public ScanColumn column(ColumnPath path, LogicalType type) {
    return Provenance.ofChangeFeedColumn(path.toString())
        .filter(provenance -> mode == Mode.CHANGE_FEED)
        .<ScanColumn>map(provenance -> new ScanColumn.Source(provenance, type))
        .orElseGet(() -> new ScanColumn.Data(path, type));
  }

  private ReadOptions checked(TableRef table) {
    checkExclusive(table, VERSION_AS_OF, TIMESTAMP_AS_OF, STARTING_VERSION, STARTING_TIMESTAMP);
    checkExclusive(table, ENDING_VERSION, ENDING_TIMESTAMP);
    checkExclusive(table, READ_CHANGE_FEED, SCAN_CHANGELOG);
    if (!continuous) {
      checkExclusive(table, VERSION_AS_OF, TIMESTAMP_AS_OF, READ_CHANGE_FEED);
    }
    if (readsOneSnapshot() && !given(config, ENDING_VERSION, ENDING_TIMESTAMP).isEmpty()) {
      throw refusal(
          table,
          "a batch read with an end needs 'startingVersion' or 'startingTimestamp'. To read the"
              + " table as it was, use 'versionAsOf' or 'timestampAsOf'.");
    }
    String start = config.getOptional(STARTING_VERSION).orElse(LATEST);
    if (!start.equalsIgnoreCase(LATEST) && !start.matches("\\d{1,18}")) {
      throw refusal(table, "'startingVersion' is '" + start + "'. Give a version, or 'latest'.");
    }
    for (ConfigOption<String> option :
        List.of(TIMESTAMP_AS_OF, STARTING_TIMESTAMP, ENDING_TIMESTAMP)) {
      try {
        var unused = time(option);
      } catch (DateTimeException e) {
        throw refusal(table, "'" + option.key() + "' is not a time: " + e.getMessage() + ".");
      }
    }
    return this;
  }

  private void checkExclusive(TableRef table, ConfigOption<?>... options) {
    List<String> keys = given(config, options);
    if (keys.size() > 1) {
      throw refusal(table, "'" + String.join("' and '", keys) + "' exclude each other. Keep one.");
    }
  }

  private static List<String> given(Configuration config, ConfigOption<?>... options) {
    return Stream.of(options)
        .filter(option -> config.getOptional(option).filter(v -> !v.equals(false)).isPresent())
        .map(ConfigOption::key)
        .toList();
  }

  private static boolean isStreaming(Configuration config) {
    return config.get(DeltaOptions.MODE) == DeltaOptions.Mode.STREAMING;
  }

  private static Mode modeOf(Configuration config) {
    if (config.get(READ_CHANGE_FEED)) {
      return Mode.CHANGE_FEED;
    }
    return config.get(SCAN_CHANGELOG) ? Mode.CHANGELOG : Mode.APPENDS;
  }

  private static DeltaException refusal(TableRef table, String cause) {
    return new DeltaException("Cannot read " + table + ": " + cause);
  }
}
