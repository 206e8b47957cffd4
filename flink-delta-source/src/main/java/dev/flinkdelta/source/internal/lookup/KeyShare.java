package dev.flinkdelta.source.internal.lookup;

import org.apache.flink.table.functions.FunctionContext;

/** The keys of the tasks from {@code first} to {@code last}, out of so many tasks. */
record KeyShare(int first, int last, int tasks) {
  static final KeyShare ALL = new KeyShare(0, 0, 1);

  /** Returns a task's own share. Only Flink 2 shuffles for us, and only it names the task. */
  static KeyShare ofShuffled(FunctionContext context) {
    int task = context.getTaskInfo().getIndexOfThisSubtask();
    return new KeyShare(task, task, context.getTaskInfo().getNumberOfParallelSubtasks());
  }

  /**
   * Each task gets one range of the hash's lower half; the index spreads keys by the upper half.
   * Flink's adaptive batch scheduler asks with more tasks than it starts, and gives each of those a
   * run of them. With ranges, such a run lies near the task's own share.
   */
  static int taskOf(long hash, int tasks) {
    return (int) (((hash & 0xFFFF_FFFFL) * tasks) >>> 32);
  }

  boolean contains(long hash) {
    int task = taskOf(hash, tasks);
    return task >= first && task <= last;
  }

  /** Each widening reads the table again, so there are two steps: the neighbours, then all. */
  KeyShare widenedFor(long hash) {
    if (contains(hash)) {
      return this;
    }
    KeyShare neighbours = new KeyShare(first - 1, last + 1, tasks);
    return first == last && neighbours.contains(hash) ? neighbours : ALL;
  }

  /** Returns how many of so many rows are likely to be in this share. */
  long partOf(long rows) {
    return rows / tasks * (last - first + 1);
  }
}
