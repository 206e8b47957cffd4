package dev.flinkdelta.rows.internal.index;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * One pass over the rows of a {@link KeyIndex}, in hash order. The index must not change meanwhile.
 */
final class KeyScan {
  private final KeySlots slots;
  private final KeyRecords records;
  private final KeyPrefetch prefetch;
  private final RowKey key = new RowKey();

  KeyScan(KeySlots slots, KeyRecords records, KeyPrefetch prefetch) {
    this.slots = slots;
    this.records = records;
    this.prefetch = prefetch;
  }

  /**
   * Visits every row.
   *
   * @param target an index in which the visitor looks the keys up, so that it is read ahead too
   */
  void visit(KeyIndex.Visitor visitor, @Nullable KeyIndex target) throws IOException {
    long[] hashes = new long[KeyIndex.READ_AHEAD];
    for (long slot = 0; slot < slots.count(); slot++) {
      if (slot % KeyIndex.READ_AHEAD == 0) {
        prefetch.recordsOfSlots(slots, records, slot);
        if (target != null) {
          target.touch(hashes, 0, slots.hashes(slot, hashes));
        }
      }
      long first = slots.entry(slot);
      if (first != KeyIndex.NONE) {
        key.hash = slots.hash(slot);
        visitChain(first, visitor);
      }
    }
  }

  private void visitChain(long first, KeyIndex.Visitor visitor) throws IOException {
    long entry = first;
    for (; entry > 0; entry = records.next(entry)) {
      records.read(entry, key);
      visitor.visit(key, records.location(entry), entry == first);
    }
    // A chain may end in a location that has no record.
    if (entry != KeyIndex.NONE) {
      visitor.visit(key, ~entry, entry == first);
    }
  }
}
