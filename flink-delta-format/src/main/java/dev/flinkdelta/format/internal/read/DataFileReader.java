package dev.flinkdelta.format.internal.read;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.ColumnMappingMode;
import dev.flinkdelta.format.internal.decode.LeafReader;
import dev.flinkdelta.format.internal.decode.MalformedFileException;
import dev.flinkdelta.format.internal.decode.ParquetFile;
import dev.flinkdelta.format.internal.decode.RowGroupRead;
import dev.flinkdelta.format.internal.decode.UnreadableFileException;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.flink.util.IOUtils;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads one data file of a table, a batch at a time. {@link ReadPlan#file} leads here.
 *
 * <p>A file that is missing, damaged or of the wrong types is a {@link DeltaException} that names
 * it, never fewer rows. A failure of the store is an {@link IOException}.
 */
public final class DataFileReader implements Closeable {
  private static final long BATCH_BYTES = 2 * 1024 * 1024;

  private final FileRead read;

  private final ParquetFile file;
  private final FileColumns columns;
  private final Pruner pruner;
  private final BatchReader batches;
  private final Deque<RowGroupRead> groups = new ArrayDeque<>();

  private RoaringBitmap wanted = new RoaringBitmap();
  private int groupStart;
  private int groupEnd;
  private int position;
  private int batchRows;

  private DataFileReader(FileRead read, ParquetFile file) {
    this.read = read;
    this.file = file;
    if (file.rowCount() > Integer.MAX_VALUE) {
      throw new UnreadableFileException("it has over 2^31 rows. Split it into smaller files.");
    }
    columns =
        new FileColumns(
            file,
            read.plan.table().columnMappingMode() == ColumnMappingMode.ID,
            CalendarRebase.of(file.properties(), read.plan.zone()));
    pruner = new Pruner(file, columns, read);
    batches = new BatchReader(read, columns, file.rowCount());
  }

  static DataFileReader open(FileRead read) throws IOException {
    ParquetFile file;
    try {
      file = ParquetFile.open(read.storage, read.location, read.size, read.counters.bytesRead::add);
    } catch (IOException | RuntimeException e) {
      throw explain(read, e);
    }
    try {
      return start(read, file, read.leftOut());
    } catch (IOException | RuntimeException e) {
      IOUtils.closeQuietly(file);
      throw e;
    }
  }

  private static DataFileReader start(FileRead read, ParquetFile file, RoaringBitmap leftOut)
      throws IOException {
    try {
      DataFileReader reader = new DataFileReader(read, file);
      reader.chooseRows(leftOut);
      return reader;
    } catch (IOException | RuntimeException e) {
      throw explain(read, e);
    }
  }

  /** Chooses the rows of every row group at once, so that their bytes can be fetched ahead. */
  private void chooseRows(RoaringBitmap leftOut) throws IOException {
    int start = 0;
    for (RowGroup group : file.rowGroups()) {
      int end = start + (int) group.getNum_rows();
      RoaringBitmap rows =
          read.coversByte(file.midpoint(group)) ? read.positions(start, end) : new RoaringBitmap();
      rows.andNot(leftOut);
      if (!rows.isEmpty()) {
        long before = rows.getLongCardinality();
        rows.and(pruner.candidates(group, start));
        read.counters.rowsSkipped.add(before - rows.getLongCardinality());
        if (rows.isEmpty()) {
          read.counters.rowGroupsSkipped.increment();
        } else {
          groups.add(new RowGroupRead(group, start, rows));
        }
      }
      start = end;
    }
    file.fetchAhead(List.copyOf(groups), columns.leaves(), batches::isOptional);
  }

  /** Returns the next rows, or null after the last. */
  public @Nullable RowBatch next() throws IOException {
    try {
      while (true) {
        int start = (int) wanted.nextValue(position);
        if (start >= 0) {
          int limit = (int) Math.min((long) start + batchRows, groupEnd);
          position = (int) wanted.previousValue(limit - 1) + 1;
          RowBatch batch = batches.read(groupStart, start, position, wanted);
          if (batch != null) {
            return batch;
          }
        } else if (!groups.isEmpty()) {
          enter(groups.remove());
        } else {
          return null;
        }
      }
    } catch (IOException | RuntimeException e) {
      throw explain(read, e);
    }
  }

  private void enter(RowGroupRead next) {
    RowGroup group = next.group();
    groupStart = next.start();
    groupEnd = next.end();
    position = groupStart;
    wanted = next.wanted();
    read.counters.rowGroupsRead.increment();
    file.open(group, columns.leaves());
    long bytes = 1;
    for (LeafReader leaf : columns.leaves()) {
      bytes += ParquetFile.chunk(group, leaf.column()).getMeta_data().getTotal_uncompressed_size();
    }
    long fitting = BATCH_BYTES * group.getNum_rows() / bytes;
    batchRows = (int) Math.max(1, Math.min(BatchReader.MAX_ROWS, fitting));
  }

  /** Adds the file's name to a failure. One of the store is returned, and any other is thrown. */
  private static IOException explain(FileRead read, Exception e) {
    String prefix = "Cannot read the data file " + read.location + ": ";
    Exception failure = e instanceof UncheckedIOException unchecked ? unchecked.getCause() : e;
    if (failure instanceof NoSuchFileException) {
      throw new DeltaException(
          prefix
              + "it is missing. VACUUM or someone else removed it; read a newer version of the table, or restore the file.",
          failure);
    } else if (failure instanceof IOException) {
      return new IOException(prefix + failure.getMessage(), failure);
    } else if (failure instanceof UnreadableFileException || failure instanceof DeltaException) {
      throw new DeltaException(prefix + failure.getMessage(), failure);
    }
    // Decoders do not check every byte, so damage often shows as an index out of bounds.
    String problem =
        failure instanceof MalformedFileException
            ? failure.getMessage()
            : "its bytes are not valid Parquet";
    throw new DeltaException(
        prefix
            + "it is damaged: "
            + problem
            + ". Restore it from a backup, or read a version of the table without it.",
        failure);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
