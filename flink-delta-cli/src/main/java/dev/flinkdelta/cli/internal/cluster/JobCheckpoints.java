package dev.flinkdelta.cli.internal.cluster;

import org.apache.flink.runtime.checkpoint.CheckpointStatsSnapshot;
import org.apache.flink.runtime.checkpoint.CompletedCheckpointStats;
import org.apache.flink.runtime.checkpoint.RestoredCheckpointStats;
import org.jspecify.annotations.Nullable;

/**
 * Where the checkpoints of a streaming job are.
 *
 * @param restored the one that the job last started from, or null if it started from nothing
 * @param completed the newest that the job took itself, or null if it took none
 */
public record JobCheckpoints(@Nullable String restored, @Nullable String completed) {
  static JobCheckpoints of(CheckpointStatsSnapshot stats) {
    RestoredCheckpointStats restored = stats.getLatestRestoredCheckpoint();
    CompletedCheckpointStats completed = stats.getHistory().getLatestCompletedCheckpoint();
    return new JobCheckpoints(
        restored == null ? null : restored.getExternalPath(),
        completed == null ? null : completed.getExternalPath());
  }
}
