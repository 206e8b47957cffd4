package dev.flinkdelta.rows.internal.index;

import dev.flinkdelta.rows.internal.files.KeyRange;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;

/**
 * The keys that a writer expects, and those it gets. They differ where Flink's adaptive batch
 * scheduler deals out key groups by their volume.
 */
public final class OwnedKeys {
  private final int groups;
  private final int writers;
  private final KeyRange expected;
  private boolean expectsAll;
  private int first = Integer.MAX_VALUE;
  private int last = -1;

  public OwnedKeys(TaskInfo task, String fingerprint) {
    this.groups = task.getMaxNumberOfParallelSubtasks();
    this.writers = task.getNumberOfParallelSubtasks();
    KeyGroupRange range =
        KeyGroupRangeAssignment.computeKeyGroupRangeForOperatorIndex(
            groups, writers, task.getIndexOfThisSubtask());
    this.expected =
        new KeyRange(fingerprint + "/" + groups, range.getStartKeyGroup(), range.getEndKeyGroup());
  }

  /** Returns what the stream is keyed by, which is also that key's hash code. */
  public static int streamKey(long hash) {
    return (int) hash;
  }

  /** Returns how many writers share the keys that this one expects. */
  public int writers() {
    return expectsAll ? 1 : writers;
  }

  public KeyRange expected() {
    return expectsAll ? new KeyRange(expected.scheme(), 0, groups - 1) : expected;
  }

  /** Expects any key from now on. */
  public void expectAll() {
    expectsAll = true;
  }

  public boolean expects(long hash) {
    return writers() == 1 || expected.contains(groupOf(hash));
  }

  /** Notes that a key arrived. */
  public void note(long hash) {
    if (writers > 1) {
      int group = groupOf(hash);
      first = Math.min(first, group);
      last = Math.max(last, group);
    }
  }

  public boolean gotOthers() {
    return !expectsAll && strayed();
  }

  private boolean strayed() {
    return first < expected.first() || last > expected.last();
  }

  /** Returns a range that holds every key so far. */
  public KeyRange actual() {
    return strayed() ? new KeyRange(expected.scheme(), first, last) : expected;
  }

  private int groupOf(long hash) {
    return KeyGroupRangeAssignment.computeKeyGroupForKeyHash(streamKey(hash), groups);
  }
}
