package dev.flinkdelta.source.internal.consumer;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.ConsumerPosition;
import dev.flinkdelta.source.internal.spec.ReadOptions;
import dev.flinkdelta.source.internal.split.ScanPosition;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a scan's progress is safe to record. The record may be behind, which repeats rows,
 * but is never ahead, which would lose them.
 *
 * <p>A sink commits a checkpoint's rows only after that checkpoint has completed. So its progress
 * is recorded once a checkpoint that began after that has completed too. A job that finishes has
 * committed everything, so then all that was emitted is recorded, with or without checkpoints.
 */
public final class ConsumerProgress implements AutoCloseable {
  /** What a checkpoint covers, and what had been committed if it completes. Null is unknown. */
  private record Checkpoint(@Nullable ConsumerPosition emitted, @Nullable ConsumerPosition safe) {}

  private final ScanConsumer consumer;
  private final SplitEnumeratorContext<?> context;
  private final ScanPosition start;
  private final boolean restored;
  private final RecordKeeper keeper;
  private final @Nullable ReleasedVersions released;
  private final NavigableMap<Long, Checkpoint> checkpoints = new TreeMap<>();
  private @Nullable ConsumerPosition completed;
  private volatile @Nullable ConsumerPosition emitted;
  private boolean watchesJob;

  public ConsumerProgress(
      ScanConsumer consumer,
      SplitEnumeratorContext<?> context,
      ScanPosition start,
      boolean restored) {
    this.consumer = consumer;
    this.context = context;
    this.start = start;
    this.restored = restored;
    this.keeper = new RecordKeeper(consumer, start.tableId(), this::failJob);
    this.released =
        consumer.spec().options().mode() == ReadOptions.Mode.CHANGELOG
            ? new ReleasedVersions(consumer.owner())
            : null;
  }

  /** Claims the record. */
  public void start() {
    ConsumerPosition position = start.cursor().wholeVersion();
    if (!restored) {
      keeper.start(position);
      return;
    }
    if (keeper.givesWayToReset()) {
      return;
    }
    // Restored readers may hold splits from before the cursor, so it can only move the record back.
    keeper.start(
        consumer
            .store()
            .find(consumer.id())
            .filter(record -> record.tableId().equals(start.tableId()))
            .map(record -> record.next().min(position))
            .orElse(null));
  }

  public void readerAdded(int reader) {
    watchesJob = watchesJob || JobEnd.onFinished(context, reader, this::jobFinished);
  }

  /**
   * Takes the first version that the readers have not emitted whole, or null if that is unknown.
   */
  public void update(@Nullable ConsumerPosition next) {
    emitted = next;
  }

  public void checkpointStarted(long id) {
    checkpoints.put(id, new Checkpoint(emitted, completed));
  }

  public void checkpointCompleted(long id) {
    Checkpoint checkpoint = checkpoints.get(id);
    checkpoints.headMap(id, true).clear();
    if (checkpoint != null) {
      afterOrdering(checkpoint.emitted(), id).ifPresent(position -> completed = position);
      if (checkpoint.safe() != null) {
        keeper.record(checkpoint.safe());
      }
    }
  }

  public void checkpointAborted(long id) {
    checkpoints.remove(id);
  }

  private void jobFinished() {
    afterOrdering(emitted, ReleasedVersions.END).ifPresent(keeper::recordLast);
  }

  /** Holds a changelog's position back to the versions that have left the ordering operator. */
  private Optional<ConsumerPosition> afterOrdering(@Nullable ConsumerPosition read, long id) {
    if (released == null) {
      return Optional.ofNullable(read);
    }
    return released.at(id).filter(unused -> read != null).map(out -> out.min(requireNonNull(read)));
  }

  private void failJob(DeltaException cause) {
    context.runInCoordinatorThread(
        () -> {
          throw new SuppressRestartsException(cause);
        });
  }

  @Override
  public void close() {
    keeper.close();
    if (released != null) {
      released.close();
    }
  }
}
