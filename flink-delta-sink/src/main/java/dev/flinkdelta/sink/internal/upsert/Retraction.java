package dev.flinkdelta.sink.internal.upsert;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * An UPDATE_BEFORE whose UPDATE_AFTER may still come.
 *
 * @param order its encoded ordering value
 * @param row null if the job's columns have changed since it was stored
 */
@SuppressWarnings("ArrayRecordComponent")
record Retraction(byte[] order, @Nullable RowData row) {
  /** Compares the ordering value with another, where none is the oldest. */
  int compareTo(byte @Nullable [] other) {
    return other == null ? 1 : Arrays.compareUnsigned(order, other);
  }

  /**
   * The form in state: a hash of the row's type, the ordering value with its length, and the row.
   * Flink's own serializer of rows would refuse a savepoint once a column is added.
   */
  static final class Codec {
    private final RowDataSerializer serializer;
    private final int typeHash;

    Codec(RowType type) {
      this.serializer = new RowDataSerializer(type);
      this.typeHash = type.asSerializableString().hashCode();
    }

    byte[] write(byte[] order, RowData row) {
      BinaryRowData binary = serializer.toBinaryRow(row);
      int size = binary.getSizeInBytes();
      ByteBuffer bytes = ByteBuffer.allocate(2 * Integer.BYTES + order.length + size);
      bytes.putInt(typeHash).putInt(order.length).put(order);
      BinarySegmentUtils.copyToBytes(
          binary.getSegments(), binary.getOffset(), bytes.array(), bytes.position(), size);
      return bytes.array();
    }

    Retraction read(byte[] stored) {
      ByteBuffer bytes = ByteBuffer.wrap(stored);
      boolean sameType = bytes.getInt() == typeHash;
      byte[] order = new byte[bytes.getInt()];
      bytes.get(order);
      if (!sameType) {
        return new Retraction(order, null);
      }
      // A checkpoint in progress may still be reading the stored bytes, so the row gets a copy.
      byte[] copy = Arrays.copyOfRange(stored, bytes.position(), stored.length);
      BinaryRowData row = new BinaryRowData(serializer.getArity());
      row.pointTo(MemorySegmentFactory.wrap(copy), 0, copy.length);
      return new Retraction(order, row);
    }
  }
}
