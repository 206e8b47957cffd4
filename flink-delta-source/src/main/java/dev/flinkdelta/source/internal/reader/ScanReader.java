package dev.flinkdelta.source.internal.reader;

import dev.flinkdelta.format.internal.read.ReadCounters;
import dev.flinkdelta.source.internal.event.CaughtUp;
import dev.flinkdelta.source.internal.event.HeldSplits;
import dev.flinkdelta.source.internal.split.FileSplit;
import dev.flinkdelta.source.internal.split.SplitOpener;
import dev.flinkdelta.source.internal.split.SplitRows;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Emits the rows of one split after another, and remembers the position reached in the current one.
 *
 * <p>Rows go to the reader's main output. Flink's outputs per split would each start their own
 * watermark generator, and a short file would end before that emits a watermark.
 */
public final class ScanReader implements SourceReader<RowData, FileSplit> {
  /** Few enough that back pressure does not keep a checkpoint waiting. */
  private static final int ROWS_PER_POLL = 32;

  private final SourceReaderContext context;
  private final Fetcher fetcher;
  private final RowEmitter emitter;
  private final ReaderMetrics metrics;
  private final Deque<FileSplit> unfinished = new ArrayDeque<>();

  /**
   * Finished splits stay in state until the enumerator answers the next request, so that {@code
   * InFlightSplits} does not take them for lost after a restore.
   */
  private final List<FileSplit> finished = new ArrayList<>();

  private final List<String> outputsToRelease = new ArrayList<>();

  private SplitRows.@Nullable Batch batch;
  private int emitted;
  private boolean reported;
  private boolean requested;
  private boolean answered;
  private boolean noMoreSplits;
  private @Nullable CaughtUp caughtUp;

  /** Creates a reader that skips what is left once it has read {@code rowsWanted} rows. */
  public ScanReader(
      SourceReaderContext context,
      SplitOpener opener,
      ReadCounters counters,
      RowEmitter emitter,
      long rowsWanted) {
    this.context = context;
    this.fetcher = new Fetcher(opener, rowsWanted);
    this.emitter = emitter;
    this.metrics = new ReaderMetrics(context.metricGroup(), counters);
  }

  @Override
  public void start() {
    fetcher.start();
  }

  @Override
  public InputStatus pollNext(ReaderOutput<RowData> output) throws IOException {
    SplitRows.Batch rows = batch;
    if (rows == null) {
      return nextBatch(output);
    }
    FileSplit split = unfinished.element();
    int count = Math.min(ROWS_PER_POLL, rows.size() - emitted);
    for (int i = 0; i < count; i++) {
      emitter.emit(rows.row(emitted++), split, output);
    }
    metrics.emitted(count);
    if (emitted == rows.size()) {
      recordPosition();
      batch = null;
    }
    return InputStatus.MORE_AVAILABLE;
  }

  @Override
  public List<FileSplit> snapshotState(long checkpointId) {
    recordPosition();
    return held().toList();
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return fetcher.available();
  }

  @Override
  public void addSplits(List<FileSplit> splits) {
    if (requested) {
      heardFromEnumerator();
    }
    List<FileSplit> toRead = new ArrayList<>();
    for (FileSplit split : splits.stream().sorted(FileSplit.ORDER).toList()) {
      outputsToRelease.add(split.splitId());
      if (split.isFinished()) {
        finished.add(split);
      } else {
        unfinished.add(split);
        metrics.assigned(split);
        toRead.add(split);
      }
    }
    fetcher.add(toRead);
    requested = false;
    caughtUp = null;
    fetcher.wake();
  }

  @Override
  public void notifyNoMoreSplits() {
    heardFromEnumerator();
    noMoreSplits = true;
    fetcher.wake();
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    if (event instanceof CaughtUp news) {
      heardFromEnumerator();
      caughtUp = news;
      fetcher.wake();
    }
  }

  @Override
  public void close() {
    fetcher.close();
  }

  private InputStatus nextBatch(ReaderOutput<RowData> output) throws IOException {
    // Not in start(): a hybrid source restores its splits after that.
    if (!reported) {
      reported = true;
      context.sendSourceEventToCoordinator(
          new HeldSplits(held().map(FileSplit::splitId).collect(Collectors.toSet())));
    }
    outputsToRelease.forEach(output::releaseOutputForSplit);
    outputsToRelease.clear();
    Fetcher.Fetched next = fetcher.poll();
    if (next != null) {
      batch = next.batch();
      emitted = 0;
      if (batch == null) {
        FileSplit split = unfinished.remove();
        finished.add(split.finished());
        metrics.finished(split);
      }
      metrics.countBytes();
    }
    // Hold watermarks until the enumerator first answers. It may send a split that the checkpoint
    // lost, which is older than the restored ones.
    if (answered) {
      emitter.advance(unfinished, caughtUp, output);
    }
    // Ask only when all splits are done. Asking ahead gains little, and if a row then failed the
    // task, Flink might report the undelivered split as the cause and hide the real one.
    if (!requested && !noMoreSplits && unfinished.isEmpty()) {
      requested = true;
      context.sendSplitRequest();
    }
    if (noMoreSplits && unfinished.isEmpty()) {
      return InputStatus.END_OF_INPUT;
    }
    return next == null ? InputStatus.NOTHING_AVAILABLE : InputStatus.MORE_AVAILABLE;
  }

  private void heardFromEnumerator() {
    answered = true;
    finished.clear();
  }

  private Stream<FileSplit> held() {
    return Stream.concat(unfinished.stream(), finished.stream());
  }

  private void recordPosition() {
    if (batch != null && emitted > 0) {
      unfinished.addFirst(unfinished.remove().resumedAt(batch.position(emitted - 1) + 1));
    }
  }
}
