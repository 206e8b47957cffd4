package dev.flinkdelta.sink.internal.upkeep;

import static dev.flinkdelta.rows.internal.options.TimeOptions.EXPIRATION_INTERVAL;
import static dev.flinkdelta.rows.internal.options.TimeOptions.EXPIRATION_TIME;
import static dev.flinkdelta.rows.internal.options.TimeOptions.TIME_FORMAT;
import static dev.flinkdelta.rows.internal.options.TimeOptions.TIME_PATTERN;

import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.rows.internal.options.NameOptions;
import dev.flinkdelta.rows.internal.partition.PartitionExpiry;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Expires the partitions of a sink's tables beside the stream, with commits of its own. */
public final class AutoExpiry implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(AutoExpiry.class);

  private static final List<ConfigOption<?>> SETTINGS =
      List.of(EXPIRATION_TIME, TIME_PATTERN, TIME_FORMAT);

  /** The pause between runs while the stream writes to partitions that have expired. */
  private static final Duration SHORT_PAUSE = Duration.ofSeconds(10);

  private final SinkSpec spec;
  private final Map<String, String> storedAtStart;
  private final Duration interval;
  private final Counter expired;
  private final BackgroundTask task;
  private final Map<Location, Instant> ranAt = new ConcurrentHashMap<>();
  private final Set<Location> gotOldRows = ConcurrentHashMap.newKeySet();
  private final Set<Location> warned = ConcurrentHashMap.newKeySet();

  /** Takes what {@link #storedIn} gave for the sink's table when the job was planned. */
  public AutoExpiry(SinkSpec spec, Map<String, String> storedAtStart, MetricGroup metrics) {
    this.spec = spec;
    this.storedAtStart = storedAtStart;
    this.interval = spec.options().get(EXPIRATION_INTERVAL);
    this.expired = Upkeep.counter(metrics, "numPartitionsExpired");
    this.task = new BackgroundTask("partition expiry", Upkeep.counter(metrics, "expiryFailures"));
  }

  /** Returns the options of expiry that a catalog has stored among a table's properties. */
  public static Map<String, String> storedIn(Metadata table) {
    Map<String, String> stored = new HashMap<>(NameOptions.of(null, table));
    stored.keySet().retainAll(SETTINGS.stream().map(ConfigOption::key).toList());
    return stored;
  }

  /** Starts a run if one is due, and returns at once. Takes the files that were just committed. */
  public void tend(Snapshot table, List<FileAction> files) {
    Location root = table.table().root();
    if (!files.isEmpty()
        && expiry(table)
            .filter(expiry -> files.stream().anyMatch(expiry::hasExpired))
            .isPresent()) {
      gotOldRows.add(root);
    }
    Duration since = Duration.between(ranAt.getOrDefault(root, Instant.EPOCH), Instant.now());
    if (since.compareTo(interval) >= 0
        || (gotOldRows.contains(root) && since.compareTo(SHORT_PAUSE) >= 0)) {
      task.offer(List.of(() -> run(table)));
    }
  }

  private void run(Snapshot known) {
    Location root = known.table().root();
    Instant start = Instant.now();
    gotOldRows.remove(root);
    Snapshot latest = known.log().advance(known);
    PartitionExpiry expiry = expiry(latest).orElse(null);
    if (expiry != null) {
      var removed = expiry.run(latest, DeltaOptions.retryPolicy(spec.options())).keySet();
      expired.inc(removed.size());
      if (!removed.isEmpty()) {
        LOG.info("Expired {} partitions of {}.", removed.size(), root);
      }
      if (expiry.withoutTime() != null && warned.add(root)) {
        LOG.warn(
            "The partition {} of {} never expires, because it is not a time. If it should be, set '{}' and '{}'.",
            expiry.withoutTime(),
            root,
            TIME_PATTERN.key(),
            TIME_FORMAT.key());
      }
    }
    ranAt.put(root, start);
  }

  /**
   * Follows ALTER TABLE, so that a job which is already running never removes what the table is now
   * meant to keep.
   */
  private Optional<PartitionExpiry> expiry(Snapshot table) {
    Map<String, String> stored = storedIn(table.metadata());
    Map<String, String> settings = new HashMap<>(spec.options().toMap());
    for (ConfigOption<?> option : SETTINGS) {
      String key = option.key();
      if (!Objects.equals(stored.get(key), storedAtStart.get(key))) {
        settings.compute(key, (unused, planned) -> stored.get(key));
      }
    }
    Configuration options = Configuration.fromMap(settings);
    return options
        .getOptional(EXPIRATION_TIME)
        .map(
            age -> new PartitionExpiry(table.metadata(), options, age, Instant.now(), spec.zone()));
  }

  @Override
  public void close() {
    task.close();
  }
}
