package dev.flinkdelta.source.internal.lookup;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.scan.FileFilter;
import dev.flinkdelta.rows.internal.files.LiveFiles;
import dev.flinkdelta.source.internal.plan.LogAccess;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import dev.flinkdelta.source.internal.spec.Versions;
import dev.flinkdelta.source.internal.split.Cursor;
import dev.flinkdelta.source.internal.split.DataFile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lists the files of a table's versions that a scan's filter cannot rule out. */
interface TableFiles extends AutoCloseable {
  /**
   * A data file in some version.
   *
   * @param rows a guess at how many it has
   */
  record Entry(DataFile data, @Nullable DeletionVector vector, long rows) {
    private static final int BYTES_PER_ROW = 16;

    static Entry of(AddFile file) {
      return new Entry(
          new DataFile(file.path(), file.size(), file.partitionValues(), DataFile.UNKNOWN_TIME),
          file.deletionVector(),
          file.numRecords().orElse(file.size() / BYTES_PER_ROW));
    }
  }

  /** The files of one version. */
  record Listing(long version, Metadata metadata, List<Entry> files) {}

  static TableFiles of(ScanSpec scan) {
    return scan.access() instanceof LogAccess ? new FromLog(scan) : new FromSnapshots(scan);
  }

  long newestVersion();

  /** Lists a version that is not older than the last one listed. */
  Listing list(long version);

  /** May be called from another thread, and then ends a call that waits. */
  @Override
  default void close() {}

  /** Reads each commit once, so a new version costs no more requests as the table grows. */
  final class FromLog implements TableFiles {
    private final DeltaLog log;
    private final LiveFiles files;
    private @Nullable Snapshot newest;

    FromLog(ScanSpec scan) {
      this.log = scan.table().log();
      this.files = new LiveFiles(log, scan.fileFilter()::mightMatch);
    }

    @Override
    public long newestVersion() {
      newest = newest == null ? log.latest() : log.advance(newest);
      return newest.version();
    }

    @Override
    public Listing list(long version) {
      Snapshot snapshot =
          newest != null && newest.version() == version ? newest : log.snapshotAt(version);
      files.advanceTo(snapshot);
      return new Listing(
          version,
          snapshot.metadata(),
          files.all().stream().map(file -> Entry.of(file.add())).toList());
    }
  }

  /** Lists each version whole, because a sharing server does not tell of compactions. */
  final class FromSnapshots implements TableFiles {
    private final Versions versions;
    private final FileFilter filter;

    FromSnapshots(ScanSpec scan) {
      this.versions = scan.access().versions(scan);
      this.filter = scan.fileFilter();
    }

    @Override
    public long newestVersion() {
      return versions.latest().version();
    }

    @Override
    public Listing list(long version) {
      Versions.Contents contents = versions.snapshot(Cursor.atSnapshot(version));
      return new Listing(
          version,
          contents.metadata(),
          contents
              .files()
              .mapNonNull(add -> filter.mightMatch(add) ? Entry.of(add) : null)
              .toList());
    }

    @Override
    public void close() {
      versions.close();
    }
  }
}
