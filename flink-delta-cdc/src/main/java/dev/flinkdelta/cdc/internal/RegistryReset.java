package dev.flinkdelta.cdc.internal;

import dev.flinkdelta.core.DeltaException;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEvent;
import org.jspecify.annotations.Nullable;

/**
 * Sets Flink CDC's registry of schemas back when a task's failure undoes a rename or a drop.
 *
 * <p>Flink restores a coordinator such as the registry only when the whole job fails. Left ahead,
 * it would take the repeated change for done, and give the rows before it NULL in a renamed column.
 */
final class RegistryReset implements OperatorCoordinator {
  /** Says that a rename or a drop is about to be made, after the last barrier that a task saw. */
  record ChangeAfter(long checkpointId) implements OperatorEvent {}

  record Maker(OperatorID operator) implements Provider {
    @Override
    public OperatorID getOperatorId() {
      return operator;
    }

    @Override
    public OperatorCoordinator create(Context context) {
      return new RegistryReset(context);
    }
  }

  private final Context context;
  private long changedAfter = NO_CHECKPOINT;

  /** The checkpoint that the tasks began from. Flink does not tell those that have no state. */
  private long restored = NO_CHECKPOINT;

  private RegistryReset(Context context) {
    this.context = context;
  }

  @Override
  public void handleEventFromOperator(int subtask, int attempt, OperatorEvent event) {
    changedAfter = Math.max(changedAfter, Math.max(restored, ((ChangeAfter) event).checkpointId()));
  }

  @Override
  public void subtaskReset(int subtask, long checkpointId) {
    restored = Math.max(restored, checkpointId);
    if (checkpointId != NO_CHECKPOINT && changedAfter >= checkpointId) {
      changedAfter = NO_CHECKPOINT;
      context.failJob(
          new DeltaException(
              "A task failed between a rename or a drop and the next checkpoint. The whole job must restart, so that Flink CDC repeats that change. No row is lost; if the job has now ended, start it from its last checkpoint."));
    }
  }

  @Override
  public void resetToCheckpoint(long checkpointId, byte @Nullable [] state) {
    changedAfter = NO_CHECKPOINT;
    restored = checkpointId;
  }

  @Override
  public void checkpointCoordinator(long checkpointId, CompletableFuture<byte[]> state) {
    state.complete(new byte[0]);
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) {}

  @Override
  public void executionAttemptFailed(int subtask, int attempt, @Nullable Throwable reason) {}

  @Override
  public void executionAttemptReady(int subtask, int attempt, SubtaskGateway gateway) {}

  @Override
  public void start() {}

  @Override
  public void close() {}
}
