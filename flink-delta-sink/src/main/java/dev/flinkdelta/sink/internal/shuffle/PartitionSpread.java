package dev.flinkdelta.sink.internal.shuffle;

/**
 * Picks the writer of each row, so that a partition goes to as few writers as its share of the
 * recent rows needs: one for most, all of them for a partition that holds nearly every row.
 */
final class PartitionSpread {
  private static final int SLOTS = 1 << 12;
  private static final int WINDOW = 1 << 15;

  private final int[] counts = new int[SLOTS];
  private final int writers;
  private int total;

  PartitionSpread(int writers) {
    this.writers = writers;
  }

  int writerFor(int partitionHash) {
    if (++total == WINDOW) {
      total /= 2;
      for (int i = 0; i < SLOTS; i++) {
        counts[i] /= 2;
      }
    }
    int count = ++counts[(partitionHash >>> 16) & (SLOTS - 1)];
    // A few rows say little about a partition's share, so divide by at least half a window.
    long recent = Math.max(total, WINDOW / 2);
    int width = (int) Math.max(1, ((long) count * writers + recent / 2) / recent);
    return (Math.floorMod(partitionHash, writers) + count % width) % writers;
  }
}
