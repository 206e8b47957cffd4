package dev.flinkdelta.format.internal.read;

import dev.flinkdelta.format.internal.vector.Vector;
import dev.flinkdelta.format.internal.vector.Vector.Shape;
import java.util.function.IntUnaryOperator;
import java.util.function.LongUnaryOperator;

/** Turns a column's physical values into those of the type that is asked for. */
@FunctionalInterface
interface Conversion {
  Conversion NONE = (values, count) -> values;

  /** Converts the leading {@code count} values, in place where it can. */
  Vector apply(Vector values, int count);

  default Conversion then(Conversion next) {
    return (values, count) -> next.apply(apply(values, count), count);
  }

  static Conversion ofInts(IntUnaryOperator function) {
    return (values, count) -> {
      int[] ints = values.ints();
      for (int i = 0; i < count; i++) {
        ints[i] = function.applyAsInt(ints[i]);
      }
      return values;
    };
  }

  static Conversion ofLongs(LongUnaryOperator function) {
    return (values, count) -> {
      long[] longs = values.longs();
      for (int i = 0; i < count; i++) {
        longs[i] = function.applyAsLong(longs[i]);
      }
      return values;
    };
  }

  static Conversion intsToLongs(boolean unsigned) {
    long mask = unsigned ? 0xFFFF_FFFFL : -1;
    return (values, count) -> {
      int[] ints = values.ints();
      Vector wide = new Vector(Shape.LONGS, ints.length);
      long[] longs = wide.longs();
      for (int i = 0; i < count; i++) {
        longs[i] = ints[i] & mask;
      }
      return wide;
    };
  }

  static Conversion slicesToLongs(SliceFunction function) {
    return (values, count) -> {
      Vector numbers = new Vector(Shape.LONGS, values.longs().length);
      long[] longs = numbers.longs();
      for (int i = 0; i < count; i++) {
        longs[i] = function.apply(values.array(i), values.offset(i), values.length(i));
      }
      return numbers;
    };
  }

  /** Reads a number from a range of bytes. */
  interface SliceFunction {
    long apply(byte[] bytes, int offset, int length);
  }
}
