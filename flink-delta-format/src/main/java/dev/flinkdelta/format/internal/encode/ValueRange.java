package dev.flinkdelta.format.internal.encode;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The least and greatest of some values, plain-encoded. With any NaN, the greatest is NaN. */
final class ValueRange {
  private static final int SHORT_LENGTH = 64;

  final byte[] min;
  final byte[] max;

  ValueRange(byte[] min, byte[] max) {
    this.min = min;
    this.max = max;
  }

  /** Returns the range of both, where null is the range of no values. */
  static @Nullable ValueRange union(
      @Nullable ValueRange a, @Nullable ValueRange b, PhysicalType type) {
    if (a == null || b == null) {
      return a == null ? b : a;
    }
    return new ValueRange(
        type.compare(a.min, b.min) <= 0 ? a.min : b.min,
        type.compare(a.max, b.max) >= 0 ? a.max : b.max);
  }

  /**
   * Returns a range around this one that is fit for a footer, or null if there is none. Its bounds
   * are short, and UTF-8 if these are.
   */
  @Nullable ValueRange forFooter(PhysicalType type) {
    if (type.isNaN(max)) {
      return null;
    }
    byte[] upper = max.length <= SHORT_LENGTH ? max : shortUpperBound();
    return upper == null ? null : new ValueRange(shortLowerBound(), upper);
  }

  private byte[] shortLowerBound() {
    if (min.length <= SHORT_LENGTH) {
      return min;
    }
    int length = SHORT_LENGTH;
    while (length > 0 && continuesCharacter(min[length])) {
      length--;
    }
    return Arrays.copyOf(min, length);
  }

  // Raises the last byte of a character, where that gives another character of the same length.
  private byte @Nullable [] shortUpperBound() {
    for (int length = SHORT_LENGTH; length > 0; length--) {
      int last = max[length - 1] & 0xFF;
      if (!continuesCharacter(max[length]) && last < 0xBF && last != 0x7F) {
        byte[] bound = Arrays.copyOf(max, length);
        bound[length - 1]++;
        return bound;
      }
    }
    return null;
  }

  private static boolean continuesCharacter(byte value) {
    return (value & 0xC0) == 0x80;
  }
}
