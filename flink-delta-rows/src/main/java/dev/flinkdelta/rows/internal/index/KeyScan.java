package dev.flinkdelta.rows.internal.index;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * One pass over the rows of a {@link KeyIndex}, in hash order. The index must not change meanwhile.
 */
final class KeyScan {
  private final KeyIndex index;
  private final KeySlots slots;
  private final KeyRecords records;
  private final KeyPrefetch prefetch;
  private final RowKey key = new RowKey();

  KeyScan(KeyIndex index, KeySlots slots, KeyRecords records, KeyPrefetch prefetch) {
    this.index = index;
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
    for (long entry = first; entry != KeyIndex.NONE; entry = index.next(entry)) {
      if (entry > 0) {
        records.read(entry, key);
      }
      visitor.visit(key, index.location(entry), entry == first);
    }
  }
}
