package dev.flinkdelta.format.internal.encode;

import java.util.List;

/** Hands each field of a batch of rows to its own shredder. */
final class StructShredder implements Shredder {
  private final List<StoredField> fields;
  private final List<Shredder> shredders;
  private final byte level;
  private final int header;
  private final FieldEntries child = new FieldEntries();
  private int[] starts = FieldEntries.NO_ADDRESSES;
  private int[] bases = FieldEntries.NO_ADDRESSES;
  private byte[] definitions = FieldEntries.NO_LEVELS;

  StructShredder(StoredField struct, List<Shredder> shredders) {
    this.shredders = shredders;
    fields = struct.children();
    level = (byte) struct.definitionLevel();
    header =
        RowLayout.rowHeaderBytes(
            struct.source() == null ? 0 : struct.source().getChildren().size());
  }

  /** Shreds a batch of whole rows, and returns their number. */
  int writeRows(RowBuffer batch) {
    batch.prefetch();
    // No row is shorter than its length, a header and one slot.
    starts = FieldEntries.atLeast(starts, batch.size / 12);
    int count = 0;
    for (int at = 0; at < batch.size; at += 4 + Bytes.getInt(batch.data, at)) {
      starts[count++] = at + 4;
    }
    FieldEntries rows = new FieldEntries();
    rows.count = count;
    rows.present = count;
    writeFields(batch.data, rows);
    return count;
  }

  @Override
  public void write(byte[] data, FieldEntries structs) {
    starts = FieldEntries.atLeast(starts, structs.present);
    for (int i = 0; i < structs.present; i++) {
      starts[i] = RowLayout.target(data, structs.bases[i], structs.slots[i]);
    }
    writeFields(data, structs);
  }

  private void writeFields(byte[] data, FieldEntries structs) {
    child.count = structs.count;
    child.repetitions = structs.repetitions;
    child.slots = FieldEntries.atLeast(child.slots, structs.present);
    // Most fields have no null in a batch, which one pass over the first null bits shows.
    long anyNull = 0;
    for (int i = 0; i < structs.present; i++) {
      anyNull |= Bytes.getLong(data, starts[i]);
    }
    for (int i = 0; i < fields.size(); i++) {
      StoredField field = fields.get(i);
      int index = field.sourceIndex();
      int bit = RowLayout.ROW_HEADER_BITS + index;
      if (index >= 0 && bit < Long.SIZE && (anyNull & (1L << bit)) == 0) {
        selectAll(structs, header + 8 * index);
      } else {
        selectNonNull(data, structs, index);
        field.checkNulls(structs.present - child.present);
      }
      shredders.get(i).write(data, child);
    }
  }

  private void selectAll(FieldEntries structs, int slot) {
    int[] rows = starts;
    int[] slots = child.slots;
    for (int i = 0; i < structs.present; i++) {
      slots[i] = rows[i] + slot;
    }
    child.present = structs.present;
    child.bases = rows;
    child.definitions = structs.definitions;
  }

  private void selectNonNull(byte[] data, FieldEntries structs, int index) {
    bases = FieldEntries.atLeast(bases, structs.present);
    definitions = FieldEntries.atLeast(definitions, structs.count);
    int[] slots = child.slots;
    boolean dense = structs.isDense();
    int bit = RowLayout.ROW_HEADER_BITS + index;
    int slot = header + 8 * index;
    int struct = 0;
    int present = 0;
    for (int i = 0; i < structs.count; i++) {
      if (dense || structs.definitions[i] == FieldEntries.PRESENT) {
        int start = starts[struct++];
        // Nulls are often random, so this does not branch on them.
        int isNull = index < 0 ? 1 : (data[start + (bit >>> 3)] >>> (bit & 7)) & 1;
        definitions[i] = (byte) (FieldEntries.PRESENT + isNull * (level - FieldEntries.PRESENT));
        bases[present] = start;
        slots[present] = start + slot;
        present += 1 - isNull;
      } else {
        definitions[i] = structs.definitions[i];
      }
    }
    child.present = present;
    child.bases = bases;
    child.definitions = definitions;
  }
}
