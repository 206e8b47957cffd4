package dev.flinkdelta.sink.internal.write;

import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.StorageClients;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.rows.internal.store.PagePool;
import dev.flinkdelta.sink.internal.state.WriteResult;
import dev.flinkdelta.sink.internal.upkeep.Upkeep;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.groups.SinkWriterMetricGroup;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * One subtask of the sink. It closes its files at each barrier, so it has no state, and files of a
 * failed attempt are simply never referenced.
 */
public final class DeltaSinkWriter<T>
    implements CommittingSinkWriter<T, WriteResult>, StatefulSinkWriter<T, Void> {
  private final Location table;
  private final StorageClients.Lease storage;
  private final SinkInput<T> input;
  private final TableWriter<T> writer;
  private final BadRows badRows;
  private final PagePool pages;
  private final @Nullable Upkeep upkeep;
  private final Counter records;
  private final Counter bytes;
  private final Counter files;
  private volatile long flushMillis;
  private boolean endOfInput;

  public DeltaSinkWriter(WriterContext context, SinkInput<T> input) throws IOException {
    this.table = context.spec().table().root();
    this.input = input;
    this.writer = input.open(context, context.spec().table());
    this.pages = context.pages();
    this.badRows = context.badRows();
    badRows.open(context);
    SinkWriterMetricGroup metrics = context.flink().metricGroup();
    // The committer looks after other tables, because no writer is sure to see them.
    upkeep =
        input.hasManyTables() || !context.spec().mode().appends()
            ? null
            : Upkeep.shared(context.spec(), context.flink().getTaskInfo(), metrics);
    records = metrics.getNumRecordsSendCounter();
    bytes = metrics.getNumBytesSendCounter();
    storage = context.spec().table().ownStorage();
    files = metrics.counter("numFilesWritten");
    metrics.setCurrentSendTimeGauge(() -> flushMillis);
  }

  @Override
  public void write(T record, Context context) throws IOException {
    try {
      writer.write(record);
      records.inc();
    } catch (BadRowException e) {
      badRows.reject(e.table().orElse(table), e.reason(), () -> input.describe(record));
    }
  }

  @Override
  public void flush(boolean last) {
    endOfInput = last;
  }

  @Override
  public Collection<WriteResult> prepareCommit() throws IOException {
    long start = System.nanoTime();
    List<WriteResult> results = new ArrayList<>();
    writer.flush(endOfInput, results);
    badRows.flush(endOfInput, results);
    results.stream()
        .flatMap(result -> result.files().stream())
        .filter(file -> !(file instanceof RemoveFile))
        .forEach(
            file -> {
              files.inc();
              bytes.inc(file.size());
            });
    if (upkeep != null && !endOfInput) {
      upkeep.tend(table);
    }
    flushMillis = (System.nanoTime() - start) / 1_000_000;
    return results;
  }

  @Override
  public List<Void> snapshotState(long checkpointId) {
    return List.of();
  }

  @Override
  public void close() {
    IOUtils.closeAllQuietly(upkeep, writer, pages, badRows, storage);
  }
}
