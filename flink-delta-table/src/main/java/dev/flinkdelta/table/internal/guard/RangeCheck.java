package dev.flinkdelta.table.internal.guard;

import dev.flinkdelta.core.DeltaException;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.CallContext;
import org.jspecify.annotations.Nullable;

/** {@code fit(value, type, column)} is the value, if a cast to the type would not overflow. */
public final class RangeCheck extends GuardFunction {
  private static final long serialVersionUID = 1L;

  private final @Nullable String refusal;

  /** Takes the start of the error, or null to give NULL in place of an error. */
  RangeCheck(@Nullable String refusal) {
    this.refusal = refusal;
  }

  public @Nullable Object eval(@Nullable Object value, String type, String column) {
    Object misfit = Ranges.misfit(value, type(type));
    if (misfit == null) {
      return value;
    } else if (refusal == null) {
      return null;
    }
    throw new DeltaException(
        refusal
            + (column.isEmpty()
                ? "%s does not fit %s. Cast to a wider type, or change the value."
                    .formatted(misfit, type)
                : "%s does not fit `%s`, which is %s. Widen the column, or change the value."
                    .formatted(misfit, column, type)));
  }

  @Override
  DataType resultType(CallContext call) {
    return refusal == null ? argument(call, 0).nullable() : argument(call, 0);
  }
}
