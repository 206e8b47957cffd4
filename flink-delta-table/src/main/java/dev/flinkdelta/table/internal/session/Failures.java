package dev.flinkdelta.table.internal.session;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.internal.sql.ErrorPositions;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import org.apache.flink.util.ExceptionUtils;

/** Turns the failures of Flink into our own. */
public final class Failures {
  private Failures() {}

  /** Makes a call into Flink, and lets a failure of ours out as itself. */
  public static <T> T plainly(Supplier<T> call) {
    try {
      return call.get();
    } catch (RuntimeException e) {
      // Positions that are left refer to SQL that the caller never saw.
      throw unwrap(ErrorPositions.relocate(e, ""));
    }
  }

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
    // Flink wraps what failed a job many times over.
    Throwable cause = failure;
    while (failure instanceof ExecutionException && cause.getCause() != null) {
      cause = cause.getCause();
    }
    return new DeltaException(cause.toString(), failure);
  }
}
