package dev.flinkdelta.rows.internal.index;

import java.io.IOException;
import java.util.function.LongUnaryOperator;

/**
 * One pass over a {@link KeyIndex} that replaces each location by its current one. It goes in
 * steps, between which the index may change. Pages without a moved row are not written.
 */
final class Relocation {
  private final KeySlots slots;
  private final KeyRecords records;
  private final LongUnaryOperator current;
  private long slot;
  private long record = KeyRecords.FIRST;

  /** The slots come first, because a location may go from one into a new record, but never back. */
  Relocation(
      KeySlots slots, KeyRecords records, boolean slotsHoldLocations, LongUnaryOperator current) {
    this.current = current;
    this.slots = slots;
    this.records = records;
    this.slot = slotsHoldLocations ? 0 : slots.count();
  }

  /**
   * Makes the whole pass over a new copy of the index. Steps could be overtaken by the next copy.
   */
  void finishIn(KeySlots newSlots, KeyRecords newRecords, boolean slotsHoldLocations)
      throws IOException {
    new Relocation(newSlots, newRecords, slotsHoldLocations, current).advance(Long.MAX_VALUE);
  }

  /** Visits about so many slots or records, and tells whether the pass is over. */
  boolean advance(long steps) throws IOException {
    long left = steps;
    // It pauses only at an empty slot, since a removal shifts no key back past one.
    for (;
        slot < slots.count() && (left > 0 || slots.entry(slot) != KeyIndex.NONE);
        slot++, left--) {
      long entry = slots.entry(slot);
      long moved = entry < 0 ? ~current.applyAsLong(~entry) : entry;
      if (moved != entry) {
        slots.set(slot, slots.hash(slot), moved);
      }
    }
    for (; left > 0 && record < records.end(); left--) {
      record = records.relocate(record, current);
    }
    return slot == slots.count() && record == records.end();
  }
}
