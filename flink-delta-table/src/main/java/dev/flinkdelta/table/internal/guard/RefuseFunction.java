package dev.flinkdelta.table.internal.guard;

import dev.flinkdelta.core.DeltaException;
import org.apache.flink.table.functions.ScalarFunction;

/** {@code refuse(reason)} fails the job. Its type is INT, so that it can stand in a CASE. */
public final class RefuseFunction extends ScalarFunction {
  private static final long serialVersionUID = 1L;

  private final String refusal;

  RefuseFunction(String refusal) {
    this.refusal = refusal;
  }

  @SuppressWarnings("DoNotCallSuggester") // Only the code that Flink generates calls it.
  public Integer eval(String reason) {
    throw new DeltaException(refusal + reason);
  }
}
