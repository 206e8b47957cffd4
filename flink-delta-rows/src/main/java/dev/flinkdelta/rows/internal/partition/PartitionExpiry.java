package dev.flinkdelta.rows.internal.partition;

import dev.flinkdelta.core.ConcurrentDeleteDeleteException;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.progress.ExpiryMark;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.scan.FileFilter;
import dev.flinkdelta.core.internal.txn.RetryPolicy;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.files.LiveFiles;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.configuration.ReadableConfig;
import org.jspecify.annotations.Nullable;

/**
 * Removes the partitions that are too old at one moment, in the log alone.
 *
 * <p>The files are chosen anew for each version that is tried. So rows that are appended, upserted
 * or compacted meanwhile are no conflict, and those that belong to an expired partition go too.
 */
public final class PartitionExpiry {
  /** Tells these commits from a user's deletes, in the history and for readers. */
  public static final String OPERATION = "EXPIRE PARTITIONS";

  private final StructType columns;
  private final PartitionTimes times;
  private final Duration age;
  private final Instant now;
  private final ZoneId zone;
  private final Map<Map<String, @Nullable String>, Boolean> verdicts = new HashMap<>();
  private @Nullable Map<String, @Nullable String> withoutTime;

  /** Takes the options that say how to read a partition's time. */
  public PartitionExpiry(
      Metadata table, ReadableConfig options, Duration age, Instant now, ZoneId zone) {
    this.columns = table.partitionSchema();
    this.times = new PartitionTimes(options, table.configuration(), zone);
    this.age = age;
    this.now = now;
    this.zone = zone;
  }

  public static boolean isExpiry(Commit commit) {
    return OPERATION.equals(commit.info().operation());
  }

  /** Refuses a table whose partitions can never expire. */
  public static void check(Metadata table, ReadableConfig options) {
    new PartitionTimes(options, table.configuration(), ZoneOffset.UTC)
        .check(table.partitionColumns());
    if (TableProperties.APPEND_ONLY.get(table)) {
      throw new DeltaException(
          "It is append-only, so its partitions cannot expire. Set 'delta.appendOnly' = 'false', or leave out 'partition.expiration-time'.");
    }
  }

  /** The current day or month never expires, however short the age is. */
  public boolean hasExpired(FileAction file) {
    return verdicts.computeIfAbsent(
        file.partitionValues(),
        unused -> {
          PartitionTimes.Period period = times.of(valuesOf(file)).orElse(null);
          if (period == null) {
            withoutTime = valuesOf(file);
          }
          return period != null && period.startPlus(age).isBefore(now) && period.hasEnded(now);
        });
  }

  /** Returns the values of some partition that was kept because they are not a time, if any. */
  public @Nullable Map<String, @Nullable String> withoutTime() {
    return withoutTime;
  }

  /** Returns the files that would expire, by partition. */
  public Map<Map<String, @Nullable String>, List<AddFile>> find(Snapshot snapshot) {
    return byPartition(expiredAt(snapshot, new LiveFiles(snapshot.log(), this::hasExpired)));
  }

  /** Returns the files that it removed, by partition. If there are none, it makes no commit. */
  public Map<Map<String, @Nullable String>, List<AddFile>> run(
      Snapshot snapshot, RetryPolicy retries) {
    LiveFiles live = new LiveFiles(snapshot.log(), this::hasExpired);
    if (expiredAt(snapshot, live).isEmpty()) {
      return Map.of();
    }
    Transaction txn = Transaction.on(snapshot).keepsRowIds().retries(retries);
    txn.operation(OPERATION, Map.of("olderThan", now.minus(age).toString()));
    txn.marks((tip, actions) -> List.of(ExpiryMark.at(System.currentTimeMillis())));
    try {
      txn.planned(tip -> removals(txn, tip, expiredAt(tip, live))).commit();
    } catch (ConcurrentDeleteDeleteException removedByAnother) {
      return Map.of();
    }
    return byPartition(live.all().stream().map(LiveFile::add).toList());
  }

  private List<Action> removals(Transaction txn, Snapshot tip, List<AddFile> files) {
    if (files.isEmpty()) {
      throw new ConcurrentDeleteDeleteException(
          "Nothing is left to expire in " + tip, tip.version());
    }
    txn.metrics(
        Map.of(
            "numRemovedPartitions", (long) byPartition(files).size(),
            "numRemovedFiles", (long) files.size(),
            "numRemovedBytes", files.stream().mapToLong(AddFile::size).sum()));
    long time = System.currentTimeMillis();
    return files.stream().<Action>map(file -> file.remove(time, true)).toList();
  }

  private static List<AddFile> expiredAt(Snapshot snapshot, LiveFiles live) {
    live.advanceTo(snapshot);
    return live.all().stream().map(LiveFile::add).toList();
  }

  private Map<Map<String, @Nullable String>, List<AddFile>> byPartition(List<AddFile> files) {
    return files.stream()
        .collect(Collectors.groupingBy(this::valuesOf, LinkedHashMap::new, Collectors.toList()));
  }

  private Map<String, @Nullable String> valuesOf(FileAction file) {
    return FileFilter.partitionValues(file, columns, zone);
  }
}
