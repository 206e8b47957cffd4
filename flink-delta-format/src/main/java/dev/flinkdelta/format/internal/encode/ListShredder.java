package dev.flinkdelta.format.internal.encode;

import java.util.List;

/** Hands the elements of a batch of arrays, or the keys and values of maps, to their shredders. */
final class ListShredder implements Shredder {
  private final StoredField list;
  private final List<Shredder> shredders;
  private final FieldEntries child = new FieldEntries();
  private int[] starts = FieldEntries.NO_ADDRESSES;

  ListShredder(StoredField list, List<Shredder> shredders) {
    this.list = list;
    this.shredders = shredders;
  }

  @Override
  public void write(byte[] data, FieldEntries lists) {
    boolean isMap = shredders.size() == 2;
    starts = FieldEntries.atLeast(starts, lists.present);
    for (int part = 0; part < shredders.size(); part++) {
      int elements = 0;
      for (int i = 0; i < lists.present; i++) {
        int start = RowLayout.target(data, lists.bases[i], lists.slots[i]);
        if (isMap) {
          start += 4 + part * Bytes.getInt(data, start);
        }
        starts[i] = start;
        elements += Bytes.getInt(data, start);
      }
      StoredField element = list.children().get(part);
      int width = element.source() == null ? 0 : RowLayout.kindOf(element.source()).elementWidth;
      expand(data, lists, elements, width);
      element.checkNulls(elements - child.present);
      shredders.get(part).write(data, child);
    }
  }

  private void expand(byte[] data, FieldEntries lists, int elements, int width) {
    byte[] definitions = FieldEntries.atLeast(child.definitions, lists.count + elements);
    byte[] repetitions = FieldEntries.atLeast(child.repetitions, lists.count + elements);
    int[] bases = FieldEntries.atLeast(child.bases, elements);
    int[] slots = FieldEntries.atLeast(child.slots, elements);
    byte empty = (byte) list.definitionLevel();
    byte again = (byte) (list.repetitionLevel() + 1);
    boolean dense = lists.isDense();
    int array = 0;
    int count = 0;
    int present = 0;
    for (int i = 0; i < lists.count; i++) {
      int first = count;
      if (dense || lists.definitions[i] == FieldEntries.PRESENT) {
        int start = starts[array++];
        int size = Bytes.getInt(data, start);
        int slot = start + RowLayout.arrayHeaderBytes(size);
        if (size == 0) {
          definitions[count++] = empty;
        }
        for (int j = 0; j < size; j++) {
          repetitions[count] = again;
          if (RowLayout.isSet(data, start + 4, j)) {
            definitions[count++] = (byte) (empty + 1);
          } else {
            definitions[count++] = FieldEntries.PRESENT;
            bases[present] = start;
            slots[present++] = slot + width * j;
          }
        }
      } else {
        definitions[count++] = lists.definitions[i];
      }
      repetitions[first] = again == 1 ? 0 : lists.repetitions[i];
    }
    child.count = count;
    child.present = present;
    child.definitions = definitions;
    child.repetitions = repetitions;
    child.bases = bases;
    child.slots = slots;
  }
}
