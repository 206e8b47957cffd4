package dev.flinkdelta.rows.internal.files;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.dv.DeletionVectorWriter;
import dev.flinkdelta.core.internal.dv.DeletionVectors;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.TableRef;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The deletion vectors of one commit attempt, which share a file. */
public final class VectorUpdates implements Closeable {
  private final TableRef table;
  private final DeletionVectorWriter writer;
  private @Nullable DeletionVector last;

  public VectorUpdates(TableRef table) {
    this.table = table;
    this.writer = new DeletionVectorWriter(table);
  }

  /** Returns the file with exactly these positions deleted, which must not change afterwards. */
  public AddFile apply(LiveFile file, RoaringBitmap deleted, long rows) throws IOException {
    AddFile updated = apply(file.add(), deleted, rows);
    file.remember(updated.deletionVector(), deleted);
    return updated;
  }

  /** Returns the file with exactly these positions deleted. */
  public AddFile apply(AddFile file, RoaringBitmap deleted, long rows) throws IOException {
    if (deleted.isEmpty()) {
      return file;
    }
    last = writer.write(deleted);
    return file.withDeletionVector(last, rows);
  }

  /** Deletes the vectors of an attempt that certainly did not land. */
  public void discard() {
    if (last != null) {
      DeletionVectors.location(table.root(), last).ifPresent(file -> Leftovers.delete(table, file));
    }
  }

  /** Deletes the vectors if the commit that landed has others. */
  public void discardUnlessIn(Commit landed) {
    if (landed.all(AddFile.class).stream().map(AddFile::deletionVector).noneMatch(this::isLast)) {
      discard();
    }
  }

  private boolean isLast(@Nullable DeletionVector vector) {
    return vector != null && last != null && vector.uniqueId().equals(last.uniqueId());
  }

  @Override
  public void close() throws IOException {
    writer.close();
  }
}
