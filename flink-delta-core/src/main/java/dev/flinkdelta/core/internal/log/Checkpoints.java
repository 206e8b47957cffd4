package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.storage.Location;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Decides when one table gets a checkpoint, and in which form. One thread uses it at a time.
 *
 * <p>Unless the table sets an interval, each commit earns some bytes, and a checkpoint is written
 * once the commits since the last one have earned what it must rewrite. What upkeep writes for each
 * commit then follows the change and not the table. Compacted files keep opening cheap meanwhile.
 */
final class Checkpoints {
  /** With this much, a table of a few thousand files gets a checkpoint at each tenth commit. */
  private static final long BYTES_PER_COMMIT = 32 << 10;

  /** This bounds the commits that a reader must parse to a quarter of the checkpoint's size. */
  private static final long BYTES_PER_COMMIT_BYTE = 4;

  private static final long MIN_BYTES_FOR_SIDECARS = 256 << 10;
  private static final int SIDECAR_ROWS = 20_000;

  private final long minBytesForSidecars;
  private final int sidecarRows;
  private final Map<String, SidecarIndex> indexes = new HashMap<>();

  /** What a checkpoint was last found to cost. That only grows until there is a newer one. */
  private long knownCost;

  private long knownCostSince = -1;

  Checkpoints() {
    this(MIN_BYTES_FOR_SIDECARS, SIDECAR_ROWS);
  }

  Checkpoints(long minBytesForSidecars, int sidecarRows) {
    this.minBytesForSidecars = minBytesForSidecars;
    this.sidecarRows = sidecarRows;
  }

  /** Tells whether a version may be due for a checkpoint or a compacted file. */
  static boolean isTurn(Snapshot committed) {
    return committed.version() > 0 && position(committed) % LogCompactor.FAN_IN == 0;
  }

  /** Tells whether a version is a turn at which the table's own interval rules out a checkpoint. */
  static boolean isBetweenCheckpoints(Snapshot committed) {
    return isTurn(committed)
        && TableProperties.CHECKPOINT_INTERVAL.isSet(committed.metadata())
        && position(committed) > 0;
  }

  /** Writes what is due at a turn, and tells whether a checkpoint was. */
  boolean tend(Snapshot snapshot) throws IOException {
    LogSegment segment = prepare(snapshot);
    long budget =
        TableProperties.CHECKPOINT_INTERVAL.isSet(snapshot.metadata())
            ? Long.MAX_VALUE
            : earned(segment);
    if (!isBetweenCheckpoints(snapshot)
        && (knownCostSince != segment.checkpointVersion() || knownCost <= budget)) {
      Optional<SidecarPlan> plan = plan(snapshot, segment);
      knownCostSince = segment.checkpointVersion();
      knownCost = plan.map(SidecarPlan::forcedBytes).orElse(LogFile.bytes(segment.checkpoint()));
      if (knownCost <= budget) {
        write(snapshot, segment, plan);
        return true;
      }
    }
    LogCompactor.compactLatest(snapshot.log(), segment, position(snapshot));
    return false;
  }

  /** Writes a checkpoint whatever it costs, and tells whether it was not there yet. */
  boolean write(Snapshot snapshot) throws IOException {
    LogSegment segment = prepare(snapshot);
    return write(snapshot, segment, plan(snapshot, segment));
  }

  private boolean write(Snapshot snapshot, LogSegment segment, Optional<SidecarPlan> plan)
      throws IOException {
    Location name = snapshot.log().checkpointFile(snapshot.version());
    if (segment.checkpoint().stream().anyMatch(part -> part.location().equals(name))) {
      return false;
    }
    CheckpointWriter writer = new CheckpointWriter(snapshot, segment);
    return plan.isPresent()
        ? writer.writeWithSidecars(plan.get(), indexes, sidecarRows)
        : writer.writeWhole();
  }

  private static LogSegment prepare(Snapshot snapshot) throws IOException {
    snapshot.checkWritable();
    snapshot.table().backend().publish(snapshot.table(), snapshot.version());
    return snapshot.segment();
  }

  private Optional<SidecarPlan> plan(Snapshot snapshot, LogSegment segment) {
    if (!CheckpointWriter.isV2(snapshot)) {
      return Optional.empty();
    }
    SidecarPlan plan = SidecarPlan.of(snapshot, segment, indexes, sidecarRows);
    long size = plan.forcedBytes() + LogFile.bytes(segment.deltas()) / BYTES_PER_COMMIT_BYTE;
    return plan.reused().isEmpty() && size < minBytesForSidecars
        ? Optional.empty()
        : Optional.of(plan);
  }

  private static long earned(LogSegment segment) {
    return BYTES_PER_COMMIT * (segment.version() - segment.checkpointVersion())
        + BYTES_PER_COMMIT_BYTE * LogFile.bytes(segment.deltas());
  }

  /** Counts versions from the last multiple of the table's interval, if it sets one. */
  private static long position(Snapshot snapshot) {
    Metadata metadata = snapshot.metadata();
    return TableProperties.CHECKPOINT_INTERVAL.isSet(metadata)
        ? snapshot.version() % TableProperties.CHECKPOINT_INTERVAL.get(metadata)
        : snapshot.version();
  }
}
