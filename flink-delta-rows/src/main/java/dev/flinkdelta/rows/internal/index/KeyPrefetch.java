package dev.flinkdelta.rows.internal.index;

/**
 * Reads parts of a {@link KeyIndex} shortly before they are needed. The cache misses of such a loop
 * overlap, whereas each look-up would wait for its own.
 */
final class KeyPrefetch {
  private final boolean hasRecords;
  private final long[] entries = new long[KeyIndex.READ_AHEAD];

  /** Only keeps the compiler from dropping the reads. */
  private long touched;

  KeyPrefetch(boolean hasRecords) {
    this.hasRecords = hasRecords;
  }

  void slot(KeySlots slots, long hash) {
    touched = touched ^ slots.hash(slots.home(hash));
  }

  void recordsOfKeys(KeySlots slots, KeyRecords records, long[] hashes, int from, int to) {
    if (!hasRecords) {
      return;
    }
    for (int i = from; i < to; i++) {
      entries[i - from] = slots.entry(slots.seek(hashes[i], slots.home(hashes[i])));
    }
    // Apart from the probing, whose mispredicted branches would keep these misses from overlapping.
    for (int i = 0; i < to - from; i++) {
      touched ^= records.touch(entries[i]);
    }
  }

  void recordsOfSlots(KeySlots slots, KeyRecords records, long from) {
    for (long slot = from; hasRecords && slot < from + KeyIndex.READ_AHEAD; slot++) {
      touched ^= records.touch(slots.entry(slot));
    }
  }
}
