package dev.flinkdelta.source.internal.enumerator;

import dev.flinkdelta.core.DeltaException;
import java.time.Duration;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * A planner's failure, on its way to failing the job.
 *
 * <p>A version that the scan refuses is refused again after any restart, so it ends the job. It
 * first lets the versions before it be read and checkpointed: the job can then be started again
 * right at that version, with other options or a new schema.
 */
final class PendingFailure {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private @Nullable Throwable error;
  private long setAt;
  private boolean checkpointing;
  private long coveringCheckpoint = Long.MAX_VALUE;

  void set(Throwable cause) {
    error = cause;
    setAt = System.nanoTime();
    if (!isRefusal(cause)) {
      raise();
    }
  }

  boolean isSet() {
    return error != null;
  }

  void checkpointStarted(long id, boolean drained) {
    checkpointing = true;
    if (error != null && drained) {
      coveringCheckpoint = Math.min(coveringCheckpoint, id);
    }
  }

  void checkpointCompleted(long id) {
    if (id >= coveringCheckpoint) {
      raise();
    }
  }

  void raiseIfDue(boolean drained) {
    if (drained && (!checkpointing || System.nanoTime() - setAt > PATIENCE.toNanos())) {
      raise();
    }
  }

  void raise() {
    if (error != null) {
      ExceptionUtils.rethrow(isRefusal(error) ? new SuppressRestartsException(error) : error);
    }
  }

  /**
   * Tells whether the scan refused a version, which a restart cannot mend. Such an exception has no
   * cause, whereas a failure of the store has one.
   */
  private static boolean isRefusal(Throwable error) {
    return error instanceof DeltaException && error.getCause() == null;
  }
}
