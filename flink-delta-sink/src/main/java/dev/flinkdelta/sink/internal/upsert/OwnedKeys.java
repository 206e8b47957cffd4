package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.sink.internal.files.KeyRange;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;

/**
 * The keys that a writer expects, and those it gets. They differ where Flink's adaptive batch
 * scheduler deals out key groups by their volume.
 */
final class OwnedKeys {
  private final int groups;
  private final int writers;
  private final KeyRange expected;
  private int first = Integer.MAX_VALUE;
  private int last = -1;

  OwnedKeys(TaskInfo task, String fingerprint) {
    this.groups = task.getMaxNumberOfParallelSubtasks();
    this.writers = task.getNumberOfParallelSubtasks();
    KeyGroupRange range =
        KeyGroupRangeAssignment.computeKeyGroupRangeForOperatorIndex(
            groups, writers, task.getIndexOfThisSubtask());
    this.expected =
        new KeyRange(fingerprint + "/" + groups, range.getStartKeyGroup(), range.getEndKeyGroup());
  }

  int writers() {
    return writers;
  }

  KeyRange expected() {
    return expected;
  }

  boolean expects(long hash) {
    return writers == 1 || expected.contains(groupOf(hash));
  }

  /** Notes that a key arrived. */
  void note(long hash) {
    if (writers > 1) {
      int group = groupOf(hash);
      first = Math.min(first, group);
      last = Math.max(last, group);
    }
  }

  boolean gotOthers() {
    return first < expected.first() || last > expected.last();
  }

  /** Returns a range that holds every key so far. */
  KeyRange actual() {
    return gotOthers() ? new KeyRange(expected.scheme(), first, last) : expected;
  }

  private int groupOf(long hash) {
    return KeyGroupRangeAssignment.computeKeyGroupForKeyHash(KeyRouting.streamKey(hash), groups);
  }
}
