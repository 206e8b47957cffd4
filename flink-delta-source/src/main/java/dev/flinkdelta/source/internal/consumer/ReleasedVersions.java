package dev.flinkdelta.source.internal.consumer;

import dev.flinkdelta.core.internal.log.ConsumerPosition;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.runtime.taskexecutor.GlobalAggregateManager;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;

/**
 * Tells a changelog's enumerator which versions have left the ordering operator. Later ones wait in
 * that operator's state, where a job that resumes without state would lose them.
 *
 * <p>Flink has no channel from an operator to another's coordinator. But it runs the function of a
 * global aggregate in the JobManager, with the job's classes, where it finds the enumerator.
 */
public final class ReleasedVersions {
  /** The checkpoint id under which a task reports that its input has ended. */
  public static final long END = Long.MAX_VALUE;

  private static final Map<String, ReleasedVersions> BY_OWNER = new ConcurrentHashMap<>();

  private final String owner;

  /** For each task, the last version that it had released at each checkpoint, or less than 0. */
  private final Map<Integer, NavigableMap<Long, Long>> reports = new HashMap<>();

  private int tasks;

  ReleasedVersions(String owner) {
    this.owner = owner;
    BY_OWNER.put(owner, this);
  }

  /** Returns once the enumerator has the report, so before the checkpoint can complete. */
  public static void report(
      StreamingRuntimeContext task, String owner, long checkpointId, long version)
      throws IOException {
    TaskInfo info = task.getTaskInfo();
    long[] report = {
      info.getIndexOfThisSubtask(), info.getNumberOfParallelSubtasks(), checkpointId, version
    };
    GlobalAggregateManager jobManager = task.getGlobalAggregateManager();
    jobManager.updateGlobalAggregate("delta-released-versions", report, new Delivery(owner));
  }

  /** Returns what some task had yet to release at a checkpoint, and forgets earlier reports. */
  synchronized Optional<ConsumerPosition> at(long checkpointId) {
    long least = tasks == 0 || reports.size() < tasks ? -1 : Long.MAX_VALUE - 1;
    for (NavigableMap<Long, Long> task : reports.values()) {
      Map.Entry<Long, Long> last = task.floorEntry(checkpointId);
      least = Math.min(least, last == null ? -1 : last.getValue());
      if (last != null) {
        task.headMap(last.getKey()).clear();
      }
    }
    return least < 0 ? Optional.empty() : Optional.of(ConsumerPosition.atCommit(least + 1));
  }

  void close() {
    BY_OWNER.remove(owner, this);
  }

  private synchronized void add(long[] report) {
    tasks = (int) report[1];
    NavigableMap<Long, Long> task = reports.computeIfAbsent((int) report[0], i -> new TreeMap<>());
    // A task that has reported its end may be restarted.
    task.remove(END);
    task.put(report[2], report[3]);
  }

  /** The values are JDK types, because Flink's RPC does not know the job's classes. */
  private record Delivery(String owner) implements AggregateFunction<long[], Boolean, Boolean> {
    @Override
    public Boolean createAccumulator() {
      return true;
    }

    @Override
    public Boolean add(long[] report, Boolean unused) {
      Optional.ofNullable(BY_OWNER.get(owner)).ifPresent(versions -> versions.add(report));
      return true;
    }

    @Override
    public Boolean getResult(Boolean unused) {
      return true;
    }

    @Override
    public Boolean merge(Boolean left, Boolean right) {
      return true;
    }
  }
}
