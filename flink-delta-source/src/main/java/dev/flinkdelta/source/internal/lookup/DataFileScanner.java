package dev.flinkdelta.source.internal.lookup;

import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.dv.DeletionVectorWriter;
import dev.flinkdelta.format.internal.read.ReadCounters;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import dev.flinkdelta.source.internal.split.DataFile;
import dev.flinkdelta.source.internal.split.FileSplit;
import dev.flinkdelta.source.internal.split.RowSelection;
import dev.flinkdelta.source.internal.split.SplitOpener;
import dev.flinkdelta.source.internal.split.SplitOrigin;
import dev.flinkdelta.source.internal.split.SplitRows;
import java.io.IOException;
import java.io.InterruptedIOException;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Reads a scan's columns from data files, wherever the table is. One thread drives it. */
final class DataFileScanner implements AutoCloseable {
  /** Takes a row and its position, and returns whether it wants more. */
  interface Visitor {
    boolean visit(RowData row, int position) throws IOException;
  }

  private final SplitOpener opener;
  private final RowDataSerializer serializer;

  DataFileScanner(ScanSpec scan) {
    this.opener = scan.access().opener(scan, new ReadCounters());
    this.serializer = new RowDataSerializer(scan.rowType());
  }

  /** Returns a row in the form that is stored, which is valid until the next call. */
  BinaryRowData binary(RowData row) {
    return serializer.toBinaryRow(row);
  }

  RoaringBitmap deletedRows(long version, TableFiles.Entry file) {
    return opener.deletedRows(split(version, file.data(), null, file.vector()));
  }

  void allBut(long version, DataFile file, RoaringBitmap positions, Visitor visitor)
      throws IOException {
    DeletionVector without = positions.isEmpty() ? null : DeletionVectorWriter.inline(positions);
    scan(split(version, file, null, without), visitor);
  }

  void only(long version, DataFile file, RoaringBitmap positions, Visitor visitor)
      throws IOException {
    scan(split(version, file, DeletionVectorWriter.inline(positions), null), visitor);
  }

  /** The version is one that has the file, which a sharing server needs to give its URL. */
  private static FileSplit split(
      long version,
      DataFile file,
      @Nullable DeletionVector only,
      @Nullable DeletionVector without) {
    return FileSplit.of(
        new SplitOrigin(SplitOrigin.Kind.SNAPSHOT, version, 0, SplitOrigin.NOTHING_AHEAD),
        file,
        new RowSelection(RowSelection.Kind.ADDED, only, without));
  }

  private void scan(FileSplit split, Visitor visitor) throws IOException {
    try (SplitRows rows = opener.open(split)) {
      for (SplitRows.Batch batch = rows.next(); batch != null; batch = rows.next()) {
        if (Thread.currentThread().isInterrupted()) {
          throw new InterruptedIOException("Cancelled while reading " + split.file().path());
        }
        for (int i = 0; i < batch.size(); i++) {
          if (!visitor.visit(batch.row(i), Math.toIntExact(batch.position(i)))) {
            return;
          }
        }
      }
    }
  }

  @Override
  public void close() {
    opener.close();
  }
}
