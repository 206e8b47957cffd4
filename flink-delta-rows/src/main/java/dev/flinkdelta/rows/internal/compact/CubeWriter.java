package dev.flinkdelta.rows.internal.compact;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.schema.ClusterBy;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.format.internal.write.WriteOptions;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Clusters files into one new cube in the calling thread, for a stream's own upkeep. It draws the
 * same curve as OPTIMIZE does, whose job leaves the sorting to Flink.
 */
public final class CubeWriter {
  private static final long SORT_MEMORY = 16 << 20;

  /** With the sort's buffers, this makes the 128 MB that a plain compaction may take. */
  private static final long WRITE_MEMORY = 96 << 20;

  private static final int CELLS = ZCurve.MAX_CELLS_PER_FILE;

  private final TableRef table;
  private final Metadata metadata;
  private final List<ColumnPath> columns;
  private final long targetSize;

  /** The table must have clustering columns. */
  public CubeWriter(TableRef table, Metadata metadata, long targetSize) {
    this.table = table;
    this.metadata = metadata;
    this.columns = ClusterBy.columns(metadata);
    this.targetSize = targetSize;
  }

  public Rewrite write(List<AddFile> inputs) throws IOException {
    ZSample.Size size = ZSample.Size.of(inputs, targetSize);
    List<Rewrite.Output> outputs = new ArrayList<>();
    WriteOptions options =
        WriteOptions.DEFAULT.withTargetFileSize(Long.MAX_VALUE).withMemoryBudget(WRITE_MEMORY);
    try (CellSorter sorter = new CellSorter(RewriteReader.rowType(table, metadata), SORT_MEMORY);
        RewriteWriter writer = new RewriteWriter(table, metadata, options)) {
      read(inputs, draw(inputs, size), sorter);
      for (int file = 0; file < size.files(); file++) {
        for (int cell = file * CELLS; cell < (file + 1) * CELLS; cell++) {
          if (Thread.currentThread().isInterrupted()) {
            throw new InterruptedIOException("Cancelled while clustering " + table);
          }
          sorter.drain(cell, writer::write);
        }
        outputs.add(writer.finish());
      }
    } catch (IOException | RuntimeException e) {
      new Rewrite(inputs, outputs).discard(table);
      throw e;
    }
    return new ZCube(metadata).mark(new Rewrite(List.copyOf(inputs), outputs).withKeyRange());
  }

  /** Returns null if the sample is empty: the files have far fewer rows than they seemed to. */
  private @Nullable ZCurve draw(List<AddFile> inputs, ZSample.Size size) throws IOException {
    ZSample sample = new ZSample(table, metadata, columns);
    List<byte[][]> points = new ArrayList<>();
    for (int i = 0; i < inputs.size(); i++) {
      sample.take(inputs.get(i), i, size, points::add);
    }
    return points.isEmpty() ? null : new ZCurve(points, size.files(), CELLS);
  }

  private void read(List<AddFile> inputs, @Nullable ZCurve curve, CellSorter sorter)
      throws IOException {
    ZPoints points = new ZPoints(RewriteReader.rowType(table, metadata), columns);
    RewriteReader reader = new RewriteReader(table, metadata);
    reader.read(
        inputs,
        input ->
            (row, position) -> {
              int cell = curve == null ? 0 : curve.cellOf(points.of(row, input, position));
              sorter.add(cell, row, input, position);
            });
  }
}
