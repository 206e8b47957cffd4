package dev.flinkdelta.source.internal.spec;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.progress.WriterWatermark;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import dev.flinkdelta.source.internal.split.Cursor;
import java.util.List;
import java.util.Optional;

/** The versions of a table, for one planner that takes them in order. */
public interface Versions extends AutoCloseable {

  /** The newest version. */
  record Latest(long version, Metadata metadata) {}

  /** The files that make up a version. The caller closes them. */
  record Contents(Metadata metadata, long timestamp, CloseableIterator<AddFile> files) {}

  /** A commit, with the metadata in force at it if that is known. */
  record Change(Commit commit, Optional<Metadata> metadata) {}

  Latest latest();

  Contents snapshot(Cursor cursor);

  /** Returns the cursor's commit, or empty if there is none yet. */
  Optional<Change> commit(Cursor cursor);

  /** Returns the table's watermark after the last snapshot or commit that was returned. */
  default long watermark() {
    return WriterWatermark.NONE;
  }

  /** Returns the files that a commit ahead adds, or none if they cannot be told. */
  List<AddFile> addedBy(long version);

  /** May be called from another thread, and then ends a call that waits. */
  @Override
  default void close() {}
}
