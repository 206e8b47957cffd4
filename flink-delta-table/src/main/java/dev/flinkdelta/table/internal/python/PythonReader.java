package dev.flinkdelta.table.internal.python;

import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.Row;

/** Converts each row that a reader emits, and passes all else through. */
@SuppressWarnings("try") // close() declares Exception, which javac takes for an interrupt.
record PythonReader(SourceReader<RowData, SourceSplit> reader, RowConverter converter)
    implements SourceReader<Row, SourceSplit> {
  @Override
  public InputStatus pollNext(ReaderOutput<Row> output) throws Exception {
    return reader.pollNext(new Output(output, output, converter));
  }

  @Override
  public void start() {
    reader.start();
  }

  @Override
  public List<SourceSplit> snapshotState(long checkpointId) {
    return reader.snapshotState(checkpointId);
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return reader.isAvailable();
  }

  @Override
  public void addSplits(List<SourceSplit> splits) {
    reader.addSplits(splits);
  }

  @Override
  public void notifyNoMoreSplits() {
    reader.notifyNoMoreSplits();
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    reader.handleSourceEvents(event);
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) throws Exception {
    reader.notifyCheckpointComplete(checkpointId);
  }

  @Override
  public void pauseOrResumeSplits(Collection<String> pause, Collection<String> resume) {
    reader.pauseOrResumeSplits(pause, resume);
  }

  @Override
  public void close() throws Exception {
    reader.close();
  }

  /** The target is the reader's own output, or that of one of its splits. */
  private record Output(ReaderOutput<Row> main, SourceOutput<Row> target, RowConverter converter)
      implements ReaderOutput<RowData> {
    @Override
    public void collect(RowData row) {
      target.collect((Row) converter.toPython(row));
    }

    @Override
    public void collect(RowData row, long timestamp) {
      target.collect((Row) converter.toPython(row), timestamp);
    }

    @Override
    public void emitWatermark(Watermark watermark) {
      target.emitWatermark(watermark);
    }

    @Override
    public void markIdle() {
      target.markIdle();
    }

    @Override
    public void markActive() {
      target.markActive();
    }

    @Override
    public SourceOutput<RowData> createOutputForSplit(String splitId) {
      return new Output(main, main.createOutputForSplit(splitId), converter);
    }

    @Override
    public void releaseOutputForSplit(String splitId) {
      main.releaseOutputForSplit(splitId);
    }
  }
}
