package dev.flinkdelta.rows.internal.files;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.dv.DeletionVectorWriter;
import dev.flinkdelta.core.internal.dv.DeletionVectors;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableFeature;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Writes the deletion vectors of one task or commit attempt, which share a file. */
public final class VectorUpdates implements Closeable {
  private final TableRef table;
  private final DeletionVectorWriter writer;
  private @Nullable DeletionVector last;

  public VectorUpdates(TableRef table) {
    this.table = table;
    this.writer = new DeletionVectorWriter(table);
  }

  /** Tells whether rows of a table may be deleted without rewriting their files. */
  public static boolean areAllowed(Snapshot table) {
    return table.supports(TableFeature.DELETION_VECTORS)
        && TableProperties.DELETION_VECTORS.get(table.metadata());
  }

  /** Returns the file's removal and, if it has other rows than these, its addition without them. */
  public List<FileAction> delete(LiveFile file, RoaringBitmap deleted) throws IOException {
    RemoveFile removal = file.complete().remove(System.currentTimeMillis(), true);
    return deleted.getLongCardinality() < file.rowCount(table)
        ? List.of(removal, apply(file, deleted).withDataChange(true))
        : List.of(removal);
  }

  /** Returns the file with exactly these positions deleted, which must not change afterwards. */
  public AddFile apply(LiveFile file, RoaringBitmap deleted) throws IOException {
    if (deleted.isEmpty()) {
      return file.complete();
    }
    last = writer.write(deleted);
    file.propose(last, deleted);
    return file.complete().withDeletionVector(last, file.rowCount(table));
  }

  /** Deletes the vectors of an attempt that certainly did not land. */
  public void discard() {
    if (last != null) {
      DeletionVectors.location(table.root(), last)
          .ifPresent(file -> UncommittedFiles.delete(table, file));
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
