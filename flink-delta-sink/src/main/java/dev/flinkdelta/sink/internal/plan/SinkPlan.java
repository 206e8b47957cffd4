package dev.flinkdelta.sink.internal.plan;

import dev.flinkdelta.rows.internal.index.UpsertKey;
import dev.flinkdelta.sink.internal.state.WriteBasis;
import dev.flinkdelta.sink.internal.state.WriteMode;
import java.io.Serializable;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What is settled once, when the job graph is built, so that all writers and retries share it.
 *
 * @param runId unique to this sink in this job graph
 * @param overwrite the basis of a write that is one commit, or null for appends, whose writers look
 *     at the table whenever they start
 * @param key what the stream is shuffled by for upserts, or null if rows are only added
 * @param endless whether the job is a stream that commits at its checkpoints
 * @param batch whether the job runs in batch mode, and so never goes on from a checkpoint
 */
public record SinkPlan(
    String runId,
    @Nullable WriteBasis overwrite,
    @Nullable UpsertKey key,
    boolean endless,
    boolean batch)
    implements Serializable {
  public static SinkPlan of(@Nullable WriteBasis overwrite) {
    return new SinkPlan(UUID.randomUUID().toString(), overwrite, null, false, false);
  }

  public SinkPlan withKey(@Nullable UpsertKey upsertKey) {
    return new SinkPlan(runId, overwrite, upsertKey, endless, batch);
  }

  public SinkPlan withJob(boolean neverEnds, boolean inBatchMode) {
    return new SinkPlan(runId, overwrite, key, neverEnds, inBatchMode);
  }

  /** Tells whether this is a CREATE TABLE IF NOT EXISTS that found a table. */
  public boolean writesNothing() {
    return overwrite != null
        && overwrite.mode().kind() == WriteMode.Kind.CREATE_IF_ABSENT
        && !overwrite.createsTable();
  }
}
