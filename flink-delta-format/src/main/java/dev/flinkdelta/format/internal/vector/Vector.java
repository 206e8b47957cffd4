package dev.flinkdelta.format.internal.vector;

import dev.flinkdelta.core.DeltaException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryStringData;

/**
 * One column of a batch. It is filled once and never changes after it has been handed out.
 *
 * <p>One final class serves every type, so that reading a field is an array access and not a
 * virtual call. Strings are slices of the page or dictionary they came from.
 */
public final class Vector {
  /** How values are held. */
  public enum Shape {
    /** Booleans, integers up to 32 bits, dates, and the bits of floats. */
    INTS,
    /** Longs, microseconds, unscaled decimals, and the bits of doubles. */
    LONGS,
    /** Slices of buffers: strings, binaries and wide decimals. */
    BYTES,
    /** Values that live in child vectors. */
    NESTED
  }

  private static final boolean[] NO_NULLS = {};
  private static final int[] NO_INTS = {};
  private static final long[] NO_LONGS = {};
  private static final MemorySegment[][] NO_BUFFERS = {};
  private static final Vector[] NO_CHILDREN = {};
  private static final long[] MICROS_PER_DIGIT = {1_000_000, 100_000, 10_000, 1_000, 100, 10};

  private final Shape shape;
  private boolean[] nulls = NO_NULLS;
  // The values of shape INTS. For BYTES it says which buffer each slice is in, and for arrays and
  // maps it holds the offsets.
  private int[] ints = NO_INTS;
  // The values of shape LONGS. For BYTES it holds each slice's offset and length.
  private long[] longs = NO_LONGS;
  private MemorySegment[][] buffers = NO_BUFFERS;
  private Vector[] children = NO_CHILDREN;
  private int scale;

  public Vector(Shape shape, int capacity) {
    this.shape = shape;
    ensureCapacity(capacity);
  }

  /** Takes over an array of longs or of slices. */
  public static Vector of(Shape shape, long[] values) {
    Vector vector = new Vector(shape, 0);
    vector.longs = values;
    return vector;
  }

  /** Returns a vector of NULLs, of whatever type. */
  public static Vector allNull(int size) {
    boolean[] nulls = new boolean[size];
    Arrays.fill(nulls, true);
    return nested(nulls, NO_INTS);
  }

  /** Returns structs, or with offsets, arrays or maps. An empty {@code nulls} means none. */
  public static Vector nested(boolean[] nulls, int[] offsets, Vector... children) {
    Vector vector = new Vector(Shape.NESTED, 0);
    vector.nulls = nulls;
    vector.ints = offsets;
    vector.children = children;
    return vector;
  }

  /** Packs a range of a buffer into the form in which {@link #longs} holds it. */
  public static long slice(int offset, int length) {
    return ((long) offset << 32) | length;
  }

  /** Wraps bytes in the form that Flink's strings point into. */
  public static MemorySegment[] buffer(byte[] bytes) {
    return new MemorySegment[] {MemorySegmentFactory.wrap(bytes)};
  }

  public Shape shape() {
    return shape;
  }

  public int[] ints() {
    return ints;
  }

  public long[] longs() {
    return longs;
  }

  public Vector child(int index) {
    return children[index];
  }

  Vector[] children() {
    return children;
  }

  /** Sets the scale at which decimals are held, which may be lower than the one asked for. */
  public Vector withScale(int scale) {
    this.scale = scale;
    return this;
  }

  public void ensureCapacity(int capacity) {
    if (shape == Shape.INTS && ints.length < capacity) {
      ints = Arrays.copyOf(ints, Math.max(capacity, 2 * ints.length));
    } else if ((shape == Shape.LONGS || shape == Shape.BYTES) && longs.length < capacity) {
      longs = Arrays.copyOf(longs, Math.max(capacity, 2 * longs.length));
      if (buffers.length > 1) {
        ints = Arrays.copyOf(ints, longs.length);
      }
    }
  }

  /** Says which buffer the slices at {@code count} indexes from {@code from} point into. */
  public void assign(MemorySegment[] buffer, int from, int count) {
    if (buffers.length == 0 || buffers[buffers.length - 1] != buffer) {
      buffers = Arrays.copyOf(buffers, buffers.length + 1);
      buffers[buffers.length - 1] = buffer;
      if (buffers.length == 2) {
        ints = new int[longs.length];
      }
    }
    if (buffers.length > 1) {
      Arrays.fill(ints, from, from + count, buffers.length - 1);
    }
  }

  /** Copies the values of a dictionary by their ids. The caller {@link #assign}s any slices. */
  public void gather(Vector dictionary, int[] ids, int at, int count) {
    if (shape == Shape.INTS) {
      int[] from = dictionary.ints;
      int[] to = ints;
      for (int i = 0; i < count; i++) {
        to[at + i] = from[ids[i]];
      }
      return;
    }
    long[] from = dictionary.longs;
    long[] to = longs;
    for (int i = 0; i < count; i++) {
      to[at + i] = from[ids[i]];
    }
  }

  /** Copies a range of a vector whose slices share one buffer. */
  public void copy(Vector source, int from, int at, int count) {
    if (shape == Shape.INTS) {
      System.arraycopy(source.ints, from, ints, at, count);
      return;
    }
    System.arraycopy(source.longs, from, longs, at, count);
    if (shape == Shape.BYTES) {
      assign(source.buffers[0], at, count);
    }
  }

  /** Moves the {@code present} leading values apart, to the indexes that are not NULL. */
  public void spread(boolean[] nulls, int present) {
    this.nulls = nulls;
    ensureCapacity(nulls.length);
    if (ints.length > 0) {
      for (int to = nulls.length - 1, from = present - 1; from >= 0 && from < to; to--) {
        ints[to] = ints[from];
        from -= nulls[to] ? 0 : 1;
      }
    }
    if (longs.length > 0) {
      for (int to = nulls.length - 1, from = present - 1; from >= 0 && from < to; to--) {
        longs[to] = longs[from];
        from -= nulls[to] ? 0 : 1;
      }
    }
  }

  public boolean isNull(int index) {
    return index < nulls.length && nulls[index];
  }

  /** Returns the array that holds a slice. */
  public byte[] array(int index) {
    return segments(index)[0].getArray();
  }

  public int offset(int index) {
    return (int) (longs[index] >>> 32);
  }

  public int length(int index) {
    return (int) longs[index];
  }

  public byte[] binary(int index) {
    return Arrays.copyOfRange(array(index), offset(index), offset(index) + length(index));
  }

  StringData string(int index) {
    long slice = longs[index];
    return new BinaryStringData(segments(index), (int) (slice >>> 32), (int) slice);
  }

  /** Returns a decimal at the scale at which it is held. */
  public BigDecimal bigDecimal(int index) {
    return shape == Shape.LONGS
        ? BigDecimal.valueOf(longs[index], scale)
        : new BigDecimal(new BigInteger(array(index), offset(index), length(index)), scale);
  }

  DecimalData decimal(int index, int precision, int wantedScale) {
    if (shape == Shape.LONGS && wantedScale == scale && DecimalData.isCompact(precision)) {
      return DecimalData.fromUnscaledLong(longs[index], precision, scale);
    }
    DecimalData value = DecimalData.fromBigDecimal(bigDecimal(index), precision, wantedScale);
    if (value == null) {
      throw new DeltaException(
          "A data file holds %s in a DECIMAL(%d, %d) column. Rewrite the file that has this value."
              .formatted(bigDecimal(index), precision, wantedScale));
    }
    return value;
  }

  TimestampData timestamp(int index, int precision) {
    long micros = longs[index];
    if (precision < MICROS_PER_DIGIT.length) {
      micros -= Math.floorMod(micros, MICROS_PER_DIGIT[precision]);
    }
    long millis = Math.floorDiv(micros, 1000L);
    return TimestampData.fromEpochMillis(millis, (int) (micros - millis * 1000) * 1000);
  }

  /** Returns the buffer that holds a slice. */
  public MemorySegment[] segments(int index) {
    return buffers[buffers.length == 1 ? 0 : ints[index]];
  }
}
