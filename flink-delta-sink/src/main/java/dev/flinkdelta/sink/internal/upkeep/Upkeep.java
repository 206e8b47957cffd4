package dev.flinkdelta.sink.internal.upkeep;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.log.UpkeepKind;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.vacuum.Vacuum;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.ThreadSafeSimpleCounter;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compacts and vacuums a sink's tables beside the stream. It has no state and makes its own
 * commits, so no checkpoint waits for it, and a failure or a kill costs only its work.
 */
public final class Upkeep implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Upkeep.class);

  /** Each worker makes its own commits, and more would crowd the log. */
  private static final int MAX_WORKERS = 16;

  private final SinkSpec spec;
  private final AutoCompaction.Share share;
  private final @Nullable Duration vacuumInterval;
  private final AutoCompaction.Counters counters;
  private final Counter vacuums;
  private final BackgroundTask compaction;
  private final BackgroundTask vacuum;
  private final Map<Location, AutoCompaction> tables = new LinkedHashMap<>();
  private final Set<Location> neverVacuumed = ConcurrentHashMap.newKeySet();
  private volatile long nextVacuumNanos = System.nanoTime();

  private Upkeep(SinkSpec spec, AutoCompaction.Share share, MetricGroup metrics) {
    this.spec = spec;
    this.share = share;
    this.vacuumInterval =
        share.worker() == 0 ? spec.options().get(DeltaOptions.SINK_VACUUM_INTERVAL) : null;
    this.counters =
        new AutoCompaction.Counters(
            counter(metrics, "compactions"), counter(metrics, "compactionBytesWritten"));
    this.vacuums = counter(metrics, "vacuums");
    this.compaction = new BackgroundTask("compaction", counter(metrics, "compactionFailures"));
    this.vacuum = new BackgroundTask("vacuum", counter(metrics, "vacuumFailures"));
  }

  /** Returns one subtask's part in looking after tables that all subtasks know. */
  public static Upkeep shared(SinkSpec spec, TaskInfo task, MetricGroup metrics) {
    int workers = Math.min(MAX_WORKERS, task.getNumberOfParallelSubtasks());
    return new Upkeep(
        spec, new AutoCompaction.Share(task.getIndexOfThisSubtask(), workers), metrics);
  }

  /** Returns an upkeep that has its tables to itself. */
  public static Upkeep sole(SinkSpec spec, MetricGroup metrics) {
    return new Upkeep(spec, new AutoCompaction.Share(0, 1), metrics);
  }

  /** Takes on a table, starts what is due for all tables, and returns at once. */
  public void tend(Location table) {
    if (share.worker() >= share.workers()) {
      return;
    }
    tables
        .computeIfAbsent(
            table, root -> new AutoCompaction(spec.tableAt(root).log(), spec, share, counters))
        .noteChange();
    if (tables.values().stream().anyMatch(AutoCompaction::wantsToRun)) {
      List<AutoCompaction> all = List.copyOf(tables.values());
      compaction.offer(all.stream().<BackgroundTask.Work>map(one -> one::run).toList());
    }
    Duration interval = vacuumInterval;
    if (interval != null && System.nanoTime() - nextVacuumNanos >= 0) {
      vacuum.offer(
          tables.keySet().stream()
              .<BackgroundTask.Work>map(root -> () -> vacuum(root, interval))
              .toList());
    }
  }

  private void vacuum(Location table, Duration interval) throws IOException {
    nextVacuumNanos = System.nanoTime() + interval.toNanos();
    TableRef handle = spec.tableAt(table);
    if (UpkeepKind.VACUUM.isPermittedOn(handle)) {
      Vacuum.run(handle.log());
      vacuums.inc();
    } else if (neverVacuumed.add(table)) {
      LOG.warn("{}", UpkeepKind.VACUUM.skippedOn(handle));
    }
  }

  static Counter counter(MetricGroup metrics, String name) {
    return metrics.counter(name, new ThreadSafeSimpleCounter());
  }

  @Override
  public void close() {
    compaction.close();
    vacuum.close();
  }
}
