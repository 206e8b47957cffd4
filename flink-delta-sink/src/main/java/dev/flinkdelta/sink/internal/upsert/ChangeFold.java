package dev.flinkdelta.sink.internal.upsert;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.rows.internal.index.LayeredIndex;
import dev.flinkdelta.rows.internal.index.RowKey;
import java.util.Arrays;
import java.util.function.LongSupplier;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.jspecify.annotations.Nullable;

/**
 * The changes to each key, in order of each key's first arrival. It allocates nothing per change.
 *
 * <p>Without a {@link Combiner} a key keeps only its newest change, and of two with the same
 * ordering value the later is the newer. With one it keeps a list, whose neighbours are joined
 * where they can be.
 */
final class ChangeFold {
  private static final int KEY_LENGTH = 0;
  private static final int ORDER_LENGTH = 4;
  private static final int ROW_LENGTH = 8;
  private static final int CAPACITY = 12;
  private static final int PREVIOUS = 16;
  private static final int HEADER = 20;
  private static final int NO_CHANGE = -1;
  private static final int DELETE = -1;

  /** What the three arrays below take for each change, at worst. */
  private static final int OVERHEAD = 40;

  /** Joins two changes of a key into one, or returns null if they must stay apart. */
  interface Combiner {
    @Nullable BinaryRowData combine(BinaryRowData earlier, BinaryRowData later);
  }

  private final @Nullable Combiner combiner;
  private final BinaryRowData view;
  private final LongSupplier limit;
  private byte[] bytes = new byte[1 << 12];
  private MemorySegment[] segment = {MemorySegmentFactory.wrap(bytes)};
  private int end;
  private int size;
  private int[] offsets = new int[64];
  private long[] hashes = new long[64];

  /**
   * Open addressing; a slot holds a change's number plus one, and above that some bits of its hash.
   */
  private int[] slots = new int[128];

  /** Takes the size at which the caller will stop adding, so as not to grow far past it. */
  ChangeFold(int arity, LongSupplier limit, @Nullable Combiner combiner) {
    this.combiner = combiner;
    this.limit = limit;
    this.view = new BinaryRowData(arity);
  }

  int size() {
    return size;
  }

  long usedBytes() {
    return end + (long) size * OVERHEAD;
  }

  long allocatedBytes() {
    return bytes.length + (long) offsets.length * (OVERHEAD / 2);
  }

  /** Folds in a copy of an upsert, or a delete if {@code row} is null. */
  void add(RowKey key, @Nullable BinaryRowData row) {
    int mask = slots.length - 1;
    int slot = home(key.hash);
    for (; slots[slot] != 0; slot = (slot + 1) & mask) {
      int change = (slots[slot] & mask) - 1;
      if ((slots[slot] & ~mask) != tag(key.hash) || hashes[change] != key.hash) {
        continue;
      }
      int at = offsets[change];
      int keyLength = field(at, KEY_LENGTH);
      if (key.key.compareTo(bytes, at + HEADER, keyLength) == 0) {
        if (combiner != null) {
          addToList(change, key, requireNonNull(row), combiner);
        } else if (key.order.compareTo(bytes, at + HEADER + keyLength, field(at, ORDER_LENGTH))
            >= 0) {
          replace(change, key, row);
        }
        return;
      }
    }
    offsets[size] = allocate(sizeOf(key, row), NO_CHANGE);
    hashes[size] = key.hash;
    write(offsets[size], key, row);
    slots[slot] = ++size | tag(key.hash);
    if (size == offsets.length) {
      grow();
    }
  }

  private void addToList(int change, RowKey key, BinaryRowData row, Combiner joiner) {
    BinaryRowData both = joiner.combine(rowAt(offsets[change]), row);
    if (both != null) {
      replace(change, key, both);
    } else {
      offsets[change] = allocate(sizeOf(key, row), offsets[change]);
      write(offsets[change], key, row);
    }
  }

  private void replace(int change, RowKey key, @Nullable BinaryRowData row) {
    int at = offsets[change];
    int needed = sizeOf(key, row);
    offsets[change] = needed <= field(at, CAPACITY) ? at : allocate(needed, field(at, PREVIOUS));
    write(offsets[change], key, row);
  }

  /** Returns the places of a key's list of changes, in order, for {@link #rowAt}. */
  int[] list(int change) {
    int count = 0;
    for (int at = offsets[change]; at != NO_CHANGE; at = field(at, PREVIOUS)) {
      count++;
    }
    int[] places = new int[count];
    for (int at = offsets[change]; at != NO_CHANGE; at = field(at, PREVIOUS)) {
      places[--count] = at;
    }
    return places;
  }

  /** Returns a change, which is valid until the next call. Its values stay valid with the fold. */
  BinaryRowData rowAt(int at) {
    view.pointTo(
        segment,
        at + HEADER + field(at, KEY_LENGTH) + field(at, ORDER_LENGTH),
        field(at, ROW_LENGTH));
    return view;
  }

  /** Brings what the index holds for some changes into the processor's cache. */
  void readAhead(LayeredIndex index, int from, int to) {
    index.touch(hashes, from, to);
  }

  /** Reads a change's key and returns its row, valid until the next call, or null for a delete. */
  @Nullable BinaryRowData read(int change, RowKey into) {
    int at = offsets[change];
    int keyLength = field(at, KEY_LENGTH);
    int orderLength = field(at, ORDER_LENGTH);
    into.key.set(bytes, at + HEADER, keyLength);
    into.order.set(bytes, at + HEADER + keyLength, orderLength);
    into.hash = hashes[change];
    return field(at, ROW_LENGTH) == DELETE ? null : rowAt(at);
  }

  void clear() {
    if (size > 0) {
      Arrays.fill(slots, 0);
    }
    size = 0;
    end = 0;
  }

  private static int sizeOf(RowKey key, @Nullable BinaryRowData row) {
    return HEADER
        + key.key.length()
        + key.order.length()
        + (row == null ? 0 : row.getSizeInBytes());
  }

  private void write(int at, RowKey key, @Nullable BinaryRowData row) {
    int keyLength = key.key.length();
    int orderLength = key.order.length();
    segment[0].putInt(at + KEY_LENGTH, keyLength);
    segment[0].putInt(at + ORDER_LENGTH, orderLength);
    segment[0].putInt(at + ROW_LENGTH, row == null ? DELETE : row.getSizeInBytes());
    System.arraycopy(key.key.array(), 0, bytes, at + HEADER, keyLength);
    System.arraycopy(key.order.array(), 0, bytes, at + HEADER + keyLength, orderLength);
    if (row != null) {
      int start = at + HEADER + keyLength + orderLength;
      BinarySegmentUtils.copyToBytes(
          row.getSegments(), row.getOffset(), bytes, start, row.getSizeInBytes());
    }
  }

  private int allocate(int capacity, int previous) {
    int at = end;
    end = Math.addExact(end, capacity);
    if (end > bytes.length) {
      // The rest of the limit is for the other arrays, which grow in step.
      long useful = (long) (1.1 * limit.getAsLong() * end / usedBytes());
      long grown = Math.min(bytes.length + bytes.length / 2, useful);
      bytes =
          Arrays.copyOf(
              bytes, (int) Math.max(end, Math.max(grown, bytes.length + bytes.length / 16)));
      segment = new MemorySegment[] {MemorySegmentFactory.wrap(bytes)};
    }
    segment[0].putInt(at + CAPACITY, capacity);
    segment[0].putInt(at + PREVIOUS, previous);
    return at;
  }

  private void grow() {
    offsets = Arrays.copyOf(offsets, 2 * size);
    hashes = Arrays.copyOf(hashes, 2 * size);
    slots = new int[4 * size];
    for (int change = 0; change < size; change++) {
      int slot = home(hashes[change]);
      while (slots[slot] != 0) {
        slot = (slot + 1) & (slots.length - 1);
      }
      slots[slot] = (change + 1) | tag(hashes[change]);
    }
  }

  /** Returns the bits that spare a look at another key's hash, which would be a cache miss. */
  private int tag(long hash) {
    return (int) hash & -slots.length;
  }

  private int home(long hash) {
    return (int) (hash >>> 32) & (slots.length - 1);
  }

  private int field(int at, int field) {
    return segment[0].getInt(at + field);
  }
}
