package dev.flinkdelta.table.internal.session;

import dev.flinkdelta.core.DeltaException;
import org.apache.flink.util.ExceptionUtils;

/** Digs our own errors out of the layers that Flink wraps them in. */
public final class Failures {
  private Failures() {}

  /** Returns the {@link DeltaException} among the causes, or else the failure, made unchecked. */
  public static RuntimeException unwrap(Exception failure) {
    DeltaException ours =
        ExceptionUtils.findSerializedThrowable(
                failure, DeltaException.class, Failures.class.getClassLoader())
            .orElse(null);
    if (ours != null) {
      return ours;
    }
    if (failure instanceof RuntimeException unchecked) {
      return unchecked;
    }
    if (failure instanceof InterruptedException) {
      Thread.currentThread().interrupt();
    }
    return new DeltaException(failure.toString(), failure);
  }
}
