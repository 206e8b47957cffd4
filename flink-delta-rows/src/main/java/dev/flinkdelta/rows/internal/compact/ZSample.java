package dev.flinkdelta.rows.internal.compact;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.dv.DeletionVectors;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.format.internal.read.ReadColumn;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.rows.internal.files.FileRows;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.apache.flink.table.types.logical.RowType;

/** Reads only the ordering columns of files, and picks points to draw a {@link ZCurve} on. */
public final class ZSample implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Gives files whose row counts are within about 6% of each other. */
  private static final int POINTS_PER_FILE = 256;

  private static final int MAX_POINTS = 500_000;

  private final TableRef table;
  private final Metadata metadata;
  private final RowType read;
  private final ZPoints points;

  /** The rows that one curve orders, and the number of files that they should fill. */
  public record Size(long rows, int files) implements Serializable {
    public static Size of(List<AddFile> inputs, long targetSize) {
      long rows = 0;
      double bytes = 0;
      for (AddFile file : inputs) {
        // A file without statistics counts a row for each 20 bytes.
        long all = file.numRecords().orElse(1 + file.size() / 20 + file.deletedRecords());
        rows += all - file.deletedRecords();
        bytes += file.size() * (double) (all - file.deletedRecords()) / Math.max(1, all);
      }
      return new Size(
          rows, (int) Math.max(1, Math.min(Math.rint(bytes / targetSize), (double) rows)));
    }
  }

  /** The columns must be spelled as in the schema. */
  public ZSample(TableRef table, Metadata metadata, List<ColumnPath> columns) {
    this.table = table;
    this.metadata = metadata;
    read =
        new RowType(
            FlinkTypes.toFlink(metadata.schema()).getFields().stream()
                .filter(
                    field ->
                        columns.stream().anyMatch(c -> c.names().get(0).equals(field.getName())))
                .toList());
    points = new ZPoints(read, columns);
  }

  /**
   * Emits one file's share of the points.
   *
   * @param index the file's place among those that {@code whole} describes
   */
  public void take(AddFile file, int index, Size whole, Consumer<byte[][]> out) throws IOException {
    double share =
        Math.min(MAX_POINTS, (double) POINTS_PER_FILE * whole.files()) / Math.max(1, whole.rows());
    SplittableRandom random = new SplittableRandom(file.path().hashCode());
    new FileRows(table, metadata, ReadColumn.allOf(read))
        .allBut(
            file,
            DeletionVectors.read(table, file.deletionVector()),
            (row, position) -> {
              if (random.nextDouble() < share) {
                out.accept(points.of(row, index, position));
              }
            });
  }
}
