package dev.flinkdelta.core.internal.types;

import dev.flinkdelta.core.DeltaException;

/** An exact number of at most 38 digits. */
public record DecimalType(int precision, int scale) implements DataType {
  public static final int MAX_PRECISION = 38;

  public DecimalType {
    if (precision < 1 || precision > MAX_PRECISION || scale < 0 || scale > precision) {
      throw new DeltaException(
          "DECIMAL("
              + precision
              + ", "
              + scale
              + ") is not a Delta type. Use a precision of 1 to 38 and a scale of 0 to the precision.");
    }
  }

  @Override
  public String toString() {
    return "DECIMAL(" + precision + ", " + scale + ")";
  }
}
