package dev.flinkdelta.rows.internal.files;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.OpenAhead;
import dev.flinkdelta.format.internal.read.DataFileReader;
import dev.flinkdelta.format.internal.read.FileRead;
import dev.flinkdelta.format.internal.read.ReadColumn;
import dev.flinkdelta.format.internal.read.ReadPlan;
import dev.flinkdelta.format.internal.read.RowBatch;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.ZoneId;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.roaringbitmap.RoaringBitmap;

/** Reads chosen rows of data files, with their positions. It ignores deletion vectors. */
public final class FileRows {
  private final TableRef table;
  private final ReadPlan plan;

  /** Takes a row and its position in the file. */
  @FunctionalInterface
  public interface Visitor {
    void visit(RowData row, int position) throws IOException;
  }

  public FileRows(TableRef table, Metadata metadata, RowType columns) {
    this(table, metadata, ReadColumn.allOf(columns));
  }

  public FileRows(TableRef table, Metadata metadata, List<ReadColumn> columns) {
    this(table, new ReadPlan(metadata, columns, Predicate.TRUE));
  }

  private FileRows(TableRef table, ReadPlan plan) {
    this.table = table;
    this.plan = plan;
  }

  /**
   * Takes partition timestamps that were stored without a zone to be in this one, not the JVM's.
   */
  public FileRows in(ZoneId zone) {
    return new FileRows(table, new ReadPlan(plan.table(), plan.columns(), plan.filter(), zone));
  }

  public void allBut(AddFile file, RoaringBitmap positions, Visitor visitor) throws IOException {
    visit(openAllBut(file, positions), visitor);
  }

  public DataFileReader openAllBut(AddFile file, RoaringBitmap positions) throws IOException {
    return request(file).without(positions).open();
  }

  public void only(AddFile file, RoaringBitmap positions, Visitor visitor) throws IOException {
    visit(request(file).only(positions).open(), visitor);
  }

  /** Opens files for {@link #visit}, in their order, and from a remote store before their turn. */
  public OpenAhead<DataFileReader> openLiveRows(List<LiveFile> files) {
    LiveFile.loadDeleted(table, files);
    List<FileRead> reads =
        files.stream().map(file -> request(file.add()).without(file.deleted(table))).toList();
    return new OpenAhead<>(reads, OpenAhead.depthFor(table.root()), FileRead::open);
  }

  private FileRead request(AddFile file) {
    return plan.file(table.storage(), table.root().resolve(file.path()), file.size())
        .partitionValues(file.partitionValues());
  }

  /** Visits the rows of an open file, and closes it. */
  public static void visit(DataFileReader opened, Visitor visitor) throws IOException {
    try (DataFileReader reader = opened) {
      for (RowBatch batch = reader.next(); batch != null; batch = reader.next()) {
        if (Thread.currentThread().isInterrupted()) {
          throw new InterruptedIOException("Cancelled while reading a data file");
        }
        for (int i = 0; i < batch.size(); i++) {
          visitor.visit(batch.row(i), Math.toIntExact(batch.position(i)));
        }
      }
    }
  }
}
