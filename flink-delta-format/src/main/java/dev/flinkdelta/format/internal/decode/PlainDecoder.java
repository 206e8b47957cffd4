package dev.flinkdelta.format.internal.decode;

import dev.flinkdelta.format.internal.vector.Vector;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.flink.core.memory.MemorySegment;

/** Decodes values that lie one after the other. */
final class PlainDecoder implements ValueDecoder {
  private final ParquetField column;
  private final PageBytes in;
  private final MemorySegment[] buffer;
  private int bits;
  private int bitsLeft;

  PlainDecoder(ParquetField column, PageBytes in) {
    this.column = column;
    this.in = in;
    this.buffer = Vector.buffer(in.array);
  }

  @Override
  public void read(Vector out, int at, int count) {
    switch (column.physicalType()) {
      case BOOLEAN -> readBooleans(out.ints(), at, count);
      case INT32, FLOAT -> take(4L * count).asIntBuffer().get(out.ints(), at, count);
      case INT64, DOUBLE -> take(8L * count).asLongBuffer().get(out.longs(), at, count);
      case BYTE_ARRAY -> {
        long[] slices = out.longs();
        for (int i = at; i < at + count; i++) {
          int length = in.readInt();
          slices[i] = Vector.slice(in.take(length), length);
        }
        out.assign(buffer, at, count);
      }
      case INT96, FIXED_LEN_BYTE_ARRAY -> {
        int width = column.width();
        int start = in.take((long) width * count);
        long[] slices = out.longs();
        for (int i = 0; i < count; i++) {
          slices[at + i] = Vector.slice(start + i * width, width);
        }
        out.assign(buffer, at, count);
      }
    }
  }

  private ByteBuffer take(long length) {
    return ByteBuffer.wrap(in.array, in.take(length), (int) length).order(ByteOrder.LITTLE_ENDIAN);
  }

  private void readBooleans(int[] out, int at, int count) {
    for (int i = at; i < at + count; i++) {
      if (bitsLeft == 0) {
        bits = in.readByte();
        bitsLeft = 8;
      }
      out[i] = bits & 1;
      bits >>>= 1;
      bitsLeft--;
    }
  }
}
