package dev.flinkdelta.source.internal.lookup;

import dev.flinkdelta.rows.internal.store.RowList;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntConsumer;
import org.roaringbitmap.RoaringBitmap;

/**
 * What a task holds of a data file, in one version. The held rows are those of its share that were
 * live when the file was read. They are numbered from 0, so a small share takes little room.
 *
 * @param id never given to another file, nor to this one if it is read again
 * @param positions of the held rows in the file
 * @param count of the held rows
 * @param stored the first of the held rows, as many as there was room for
 * @param deleted the positions in the file's deletion vector
 * @param gone the numbers of the held rows that have been deleted since
 */
record HeldFile(
    int id,
    TableFiles.Entry entry,
    RoaringBitmap positions,
    int count,
    RowList stored,
    RoaringBitmap deleted,
    RoaringBitmap gone) {
  static long location(int id, int number) {
    return (long) id << 32 | number;
  }

  static int idOf(long location) {
    return (int) (location >>> 32);
  }

  static int numberOf(long location) {
    return (int) location;
  }

  long liveRows() {
    return count - gone.getLongCardinality();
  }

  boolean isStored() {
    return stored.size() == count;
  }

  /** Returns the file with more rows deleted, or null if it has regained some, as by RESTORE. */
  @Nullable HeldFile after(TableFiles.Entry next, RoaringBitmap nowDeleted) {
    if (!nowDeleted.contains(deleted)) {
      return null;
    }
    RoaringBitmap nowGone = gone.clone();
    RoaringBitmap lost = RoaringBitmap.and(RoaringBitmap.andNot(nowDeleted, deleted), positions);
    lost.forEach((IntConsumer) position -> nowGone.add(positions.rank(position) - 1));
    return new HeldFile(id, next, positions, count, stored, nowDeleted, nowGone);
  }
}
