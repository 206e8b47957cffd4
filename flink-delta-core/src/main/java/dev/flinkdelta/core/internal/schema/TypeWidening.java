package dev.flinkdelta.core.internal.schema;

import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import java.util.List;

/** The changes of type that the protocol allows without rewriting data. */
public final class TypeWidening {
  private static final List<DataType> WHOLE =
      List.of(PrimitiveType.BYTE, PrimitiveType.SHORT, PrimitiveType.INTEGER, PrimitiveType.LONG);

  private TypeWidening() {}

  public static boolean isWidening(DataType from, DataType to) {
    int rank = WHOLE.indexOf(from);
    if (from.equals(to)) {
      return false;
    } else if (to instanceof DecimalType wide) {
      int digits = wide.precision() - wide.scale();
      return from instanceof DecimalType narrow
          ? wide.scale() >= narrow.scale() && digits >= narrow.precision() - narrow.scale()
          : rank >= 0 && digits >= (from == PrimitiveType.LONG ? 20 : 10);
    } else if (to == PrimitiveType.DOUBLE) {
      return from == PrimitiveType.FLOAT || (rank >= 0 && from != PrimitiveType.LONG);
    }
    return (rank >= 0 && WHOLE.indexOf(to) > rank)
        || (from == PrimitiveType.DATE && to == PrimitiveType.TIMESTAMP_NTZ);
  }
}
