package dev.flinkdelta.source.internal.plan;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.progress.WriterWatermark;
import dev.flinkdelta.core.internal.storage.StorageClients;
import dev.flinkdelta.source.internal.spec.Versions;
import dev.flinkdelta.source.internal.split.Cursor;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes a table's versions from its log. */
final class LogVersions implements Versions {
  private final DeltaLog log;
  private final StorageClients.Lease storage;
  private @Nullable CommitTail tail;

  LogVersions(DeltaLog log) {
    this.log = log;
    this.storage = log.table().ownStorage();
  }

  @Override
  public Latest latest() {
    Snapshot latest = log.latest();
    return new Latest(latest.version(), latest.metadata());
  }

  @Override
  public Contents snapshot(Cursor cursor) {
    Snapshot snapshot = log.snapshotAt(cursor.version());
    tail = CommitTail.after(snapshot);
    return new Contents(snapshot.metadata(), snapshot.timestamp(), snapshot.files());
  }

  @Override
  public Optional<Change> commit(Cursor cursor) {
    if (tail == null) {
      tail = CommitTail.from(log, cursor.version());
    }
    CommitTail commits = tail;
    return commits.next().map(commit -> new Change(commit, commits.metadata(commit)));
  }

  @Override
  public long watermark() {
    return tail == null ? WriterWatermark.NONE : tail.watermark();
  }

  @Override
  public List<AddFile> addedBy(long version) {
    return log.commitIfPresent(version).map(commit -> commit.all(AddFile.class)).orElse(List.of());
  }

  @Override
  public void close() {
    storage.close();
  }
}
