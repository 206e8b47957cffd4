package dev.flinkdelta.format.internal.write;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.encode.RowEncoder;
import dev.flinkdelta.format.internal.process.ProcessConfiguration;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Writes a table's rows to new data files, within a budget of memory. One thread drives it.
 *
 * <p>The caller's thread only copies rows into batches; another encodes and writes them. So a
 * failure may surface on a later call, at the latest in {@link #finish}. After any failure the
 * writer finishes nothing more, and must be closed.
 *
 * <p>The budget goes to open batches (a quarter), batches between the threads (an eighth), backlogs
 * (an eighth) and row groups (half).
 */
public final class TableFileWriter implements AutoCloseable, MemoryBudget.Member {

  private final Location root;
  private final RowType input;
  private final StructType partitionColumns;
  private final FileFactory factory;
  private final MemoryBudget budget;
  private final Path spillDirectory;
  private final RowEncoder encoder;
  private final EncodingThread thread = new EncodingThread();
  private Partitioner partitioner;
  private @Nullable Round round;

  /** What exists only between a first row and the next finish. */
  private record Round(Batcher batcher, FanOut fanOut) {}

  /**
   * Prepares to write, without touching the store.
   *
   * @param input the type of the rows; its fields match the table's by name, at every depth. Those
   *     it lacks are null, and narrower ones are widened.
   */
  public TableFileWriter(
      Storage storage, Location root, Metadata metadata, RowType input, WriteOptions options) {
    this.root = root;
    this.input = input;
    budget =
        Objects.requireNonNullElseGet(
            options.sharedBudget(), () -> new MemoryBudget(options.memoryBudget()));
    spillDirectory = ProcessConfiguration.temporaryDirectory();
    try {
      FlinkTypes.toDelta(input);
      partitionColumns = metadata.partitionSchema();
      factory = new FileFactory(storage, root, metadata, input, options);
      partitioner = new Partitioner(partitionColumns, input, factory);
    } catch (DeltaException e) {
      throw new DeltaException("Cannot write to " + root + ": " + e.getMessage(), e);
    }
    encoder = new RowEncoder(input);
  }

  /**
   * Copies a row, whatever its kind.
   *
   * @return an id by which the next {@link #finish}'s result tells the row's file and position
   */
  public long write(RowData row) {
    try {
      thread.checkHealthy();
      Round current = round == null ? begin() : round;
      encoder.encode(row);
      Partition partition = partitioner.of(row, encoder);
      current.batcher.add(partition, encoder);
      return WrittenFiles.rowId(partition.number(), partition.rows++);
    } catch (IOException | RuntimeException e) {
      throw failure(e);
    }
  }

  /** Makes all rows since the last call durable, and returns their files. More rows may follow. */
  public WrittenFiles finish() {
    List<Partition> partitions = partitioner.partitions();
    Round current = round;
    try {
      thread.checkHealthy();
      if (current != null) {
        current.batcher.flush();
        thread.submit(0, Long.MAX_VALUE, () -> current.fanOut.finish(partitions));
        thread.await();
        thread.cleanUp(current.fanOut::deleteSpill);
        end();
      }
    } catch (IOException | RuntimeException e) {
      throw failure(e);
    }
    return new WrittenFiles(partitions);
  }

  /** Drops the rows since the last {@link #finish}, and removes their files. */
  @Override
  public void close() {
    List<Partition> partitions = partitioner.partitions();
    Round current = round;
    end();
    thread.close(
        () -> {
          partitions.forEach(partition -> partition.files().abort());
          if (current != null) {
            current.fanOut.deleteSpill();
          }
        });
  }

  @Override
  public void fitBudget() {
    Round current = round;
    try {
      if (current != null) {
        current.batcher.flush();
        thread.submit(0, Long.MAX_VALUE, current.fanOut::fitBudget);
      }
    } catch (IOException | RuntimeException e) {
      throw failure(e);
    }
  }

  private Round begin() {
    budget.join(this);
    BatchPool pool = new BatchPool(budget);
    FanOut fanOut = new FanOut(budget, pool, spillDirectory, thread);
    Round begun =
        new Round(new Batcher(budget, pool, thread, fanOut, factory.targetSize()), fanOut);
    round = begun;
    return begun;
  }

  private void end() {
    round = null;
    partitioner = new Partitioner(partitionColumns, input, factory);
    budget.leave(this);
  }

  private DeltaException failure(Exception cause) {
    thread.fail(cause);
    String reason = cause instanceof DeltaException ? cause.getMessage() : cause + ".";
    String remedy =
        cause instanceof IOException ? " Check the store's access rights and free space." : "";
    return new DeltaException("Cannot write to " + root + ": " + reason + remedy, cause);
  }
}
