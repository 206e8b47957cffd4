package dev.flinkdelta.source.internal.time;

import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.progress.Watermarks;
import dev.flinkdelta.core.internal.progress.WriterWatermark;
import dev.flinkdelta.core.internal.storage.StorageClients;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Looks up the table's watermark at each version that a changelog has released. The readers cannot
 * pass it along, because their own watermarks count versions.
 */
public final class VersionWatermarks implements AutoCloseable {
  /** From this many commits on, loading a checkpoint is quicker than reading them. */
  private static final int MAX_STEPS = 20;

  private final DeltaLog log;
  private final StorageClients.Lease storage;
  private @Nullable Snapshot known;
  private long earliest = -1;

  public VersionWatermarks(TableRef table) {
    this.log = table.log();
    this.storage = table.ownStorage();
  }

  /** Takes versions in ascending order. One that the log can no longer rebuild has no watermark. */
  public long at(long version) {
    if (earliest < 0) {
      known = log.snapshotIfKept(version).orElse(null);
      earliest = known == null ? log.history().earliestVersion() : version;
    }
    if (version < earliest) {
      return WriterWatermark.NONE;
    }
    Snapshot snapshot =
        known == null || version - known.version() > MAX_STEPS ? log.snapshotAt(version) : known;
    while (snapshot.version() < version) {
      Optional<Commit> next = log.commitHeader(snapshot.version() + 1);
      snapshot = next.isPresent() ? snapshot.plus(next.get()) : log.snapshotAt(version);
    }
    known = snapshot;
    return Watermarks.of(snapshot).ofTable();
  }

  @Override
  public void close() {
    storage.close();
  }
}
