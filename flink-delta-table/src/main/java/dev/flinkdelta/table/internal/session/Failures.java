package dev.flinkdelta.table.internal.session;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.table.internal.sql.ErrorPositions;
import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import org.apache.flink.util.ExceptionUtils;

/** Turns the failures of Flink and of the stores into our own. */
public final class Failures {
  private Failures() {}

  /** A call to a store. */
  @FunctionalInterface
  public interface StoreCall<T> {
    T call() throws IOException;
  }

  /** A call to a store that returns nothing. */
  @FunctionalInterface
  public interface StoreAction {
    void run() throws IOException;
  }

  /** Makes a call to a store, and names the file if it fails. */
  public static <T> T io(Location file, StoreCall<T> call) {
    try {
      return call.call();
    } catch (IOException e) {
      throw new DeltaException("Cannot read " + file + ": " + e, e);
    }
  }

  /** Makes a change in a store, and names the file if it fails. */
  public static void write(Location file, StoreAction action) {
    try {
      action.run();
    } catch (IOException e) {
      throw new DeltaException("Cannot change " + file + ": " + e, e);
    }
  }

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
