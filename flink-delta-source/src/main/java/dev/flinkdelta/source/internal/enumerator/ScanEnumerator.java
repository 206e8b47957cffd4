package dev.flinkdelta.source.internal.enumerator;

import dev.flinkdelta.source.internal.consumer.ConsumerProgress;
import dev.flinkdelta.source.internal.event.CaughtUp;
import dev.flinkdelta.source.internal.event.HeldSplits;
import dev.flinkdelta.source.internal.event.WatermarkReport;
import dev.flinkdelta.source.internal.plan.SplitPlanner;
import dev.flinkdelta.source.internal.plan.SplitPlanner.Backlog;
import dev.flinkdelta.source.internal.plan.SplitPlanner.Page;
import dev.flinkdelta.source.internal.plan.SplitPlanner.Status;
import dev.flinkdelta.source.internal.spec.Pace;
import dev.flinkdelta.source.internal.split.FileSplit;
import java.io.IOException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.flink.api.connector.source.SupportsHandleExecutionAttemptSourceEvent;
import org.apache.flink.table.connector.source.DynamicFilteringEvent;
import org.jspecify.annotations.Nullable;

/**
 * Hands a planner's splits to the readers that ask for one, in order.
 *
 * <p>The planner runs on Flink's worker thread, one page at a time; all else runs on the
 * coordinator's thread. Readers rely on the order: a split never precedes one that was handed out
 * before it, other than after a failure.
 */
public final class ScanEnumerator
    implements SplitEnumerator<FileSplit, ScanState>, SupportsHandleExecutionAttemptSourceEvent {
  private static final int PAGE_SIZE = 1000;

  private final SplitEnumeratorContext<FileSplit> context;
  private final SplitPlanner planner;
  private final Pace pace;
  private final boolean continuous;
  private final PartitionPruner pruner;
  private final SplitQueue queue;
  private final InFlightSplits inFlight;
  private final TriggerBudget budget;
  private final SplitDealer dealer;
  private final CommitRhythm rhythm;
  private final EnumeratorMetrics metrics;
  private final Optional<ConsumerProgress> consumer;
  private final PendingFailure failure = new PendingFailure();
  private final Set<Integer> waiting = new LinkedHashSet<>();
  private final Map<Integer, CaughtUp> told = new HashMap<>();

  private Status status = Status.MORE;
  private Backlog backlog = Backlog.UNKNOWN;
  private boolean planning;
  private volatile boolean closed;
  private long watermark = Long.MIN_VALUE;

  public ScanEnumerator(
      SplitEnumeratorContext<FileSplit> context,
      SplitPlanner planner,
      ScanState state,
      Pace pace,
      boolean continuous,
      boolean remote,
      PartitionPruner pruner,
      @Nullable ConsumerProgress consumer) {
    this.context = context;
    this.planner = planner;
    this.pace = pace;
    this.continuous = continuous;
    this.pruner = pruner;
    this.consumer = Optional.ofNullable(consumer);
    this.queue = new SplitQueue(state);
    this.inFlight = new InFlightSplits(state.unconfirmed());
    this.budget = new TriggerBudget(pace);
    this.dealer = new SplitDealer(queue, pruner, budget, remote);
    this.rhythm = new CommitRhythm(pace, System.currentTimeMillis());
    this.metrics = new EnumeratorMetrics(context.metricGroup());
  }

  @Override
  public void start() {
    consumer.ifPresent(ConsumerProgress::start);
    plan();
    if (continuous) {
      long interval = pace.intervalMillis();
      context.callAsync(System::nanoTime, (now, error) -> trigger(now), interval, interval);
    }
  }

  @Override
  public void handleSplitRequest(int reader, @Nullable String host) {
    inFlight.requested(reader);
    waiting.add(reader);
    told.remove(reader);
    serve();
  }

  @Override
  public void addSplitsBack(List<FileSplit> splits, int reader) {
    restarts(reader);
    // Do not assign these before the next request, since other failed readers may still return
    // splits that come earlier in the order.
    queue.giveBack(splits);
  }

  @Override
  public void addReader(int reader) {
    // Inside a HybridSource, registering again is the only sign that a reader without splits
    // failed.
    restarts(reader);
    consumer.ifPresent(progress -> progress.readerAdded(reader));
  }

  @Override
  public void handleSourceEvent(int reader, SourceEvent event) {
    if (event instanceof DynamicFilteringEvent filtering) {
      pruner.apply(filtering.getData());
    } else if (event instanceof HeldSplits held) {
      queue.giveBack(inFlight.lost(reader, held, context.currentParallelism()));
      serve();
    } else if (event instanceof WatermarkReport report) {
      watermark = Math.max(watermark, report.watermark());
      serve();
    }
  }

  @Override
  public void handleSourceEvent(int reader, int attempt, SourceEvent event) {
    handleSourceEvent(reader, event);
  }

  @Override
  public ScanState snapshotState(long checkpointId) {
    failure.checkpointStarted(checkpointId, isDrained());
    consumer.ifPresent(progress -> progress.checkpointStarted(checkpointId));
    return queue.state(inFlight.snapshot(checkpointId));
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) {
    inFlight.completed(checkpointId);
    consumer.ifPresent(progress -> progress.checkpointCompleted(checkpointId));
    failure.checkpointCompleted(checkpointId);
  }

  @Override
  public void notifyCheckpointAborted(long checkpointId) {
    inFlight.aborted(checkpointId);
    consumer.ifPresent(progress -> progress.checkpointAborted(checkpointId));
  }

  @Override
  public void close() throws IOException {
    closed = true;
    consumer.ifPresent(ConsumerProgress::close);
    planner.close();
  }

  private void restarts(int reader) {
    waiting.remove(reader);
    inFlight.failed(reader);
    updateConsumer();
  }

  private void updateConsumer() {
    consumer.ifPresent(
        progress ->
            progress.update(
                inFlight
                    .beingRead(context.currentParallelism())
                    .map(queue::firstUnread)
                    .orElse(null)));
  }

  private void trigger(long nanoTime) {
    budget.renew(nanoTime);
    if (status != Status.CAUGHT_UP || rhythm.takeRegularCheck(System.currentTimeMillis())) {
      plan();
    }
    serve();
  }

  private void plan() {
    planAfter(0);
  }

  private void planAfter(long millis) {
    if (!planning && status != Status.FINISHED && !failure.isSet()) {
      planning = true;
      int room = Math.max(0, PAGE_SIZE - queue.size());
      context.callAsync(
          () -> {
            TimeUnit.MILLISECONDS.sleep(millis);
            return planner.next(room);
          },
          this::planned);
    }
  }

  private void planned(Page page, @Nullable Throwable error) {
    if (closed) {
      // Closing breaks off the planner's work, which is no failure of the job.
      return;
    }
    planning = false;
    if (error != null) {
      failure.set(error);
      if (!continuous || !queue.endsBetweenVersions()) {
        failure.raise();
      }
    } else {
      queue.add(page);
      status = page.status();
      backlog = page.backlog();
      watermark = page.watermark().orElse(watermark);
      keepRhythm(page);
    }
    serve();
  }

  private void keepRhythm(Page page) {
    long now = System.currentTimeMillis();
    if (!page.splits().isEmpty()) {
      rhythm.found(page.splits().get(0).origin(), now);
    } else if (status == Status.CAUGHT_UP) {
      rhythm.foundNothing(now).ifPresent(this::planAfter);
    }
  }

  private void serve() {
    // Assign nothing while a lost split may still have to go first. That also pauses readers that
    // did not fail, but no checkpoint completes before the restart ends anyway.
    if (inFlight.inDoubt()) {
      return;
    }
    waiting.retainAll(context.registeredReaders().keySet());
    assignSplits();
    updateConsumer();
    if (status == Status.MORE && queue.size() < PAGE_SIZE / 2) {
      plan();
    }
    if (queue.size() == 0) {
      if (status == Status.FINISHED) {
        waiting.forEach(context::signalNoMoreSplits);
        waiting.clear();
      } else if (status == Status.CAUGHT_UP || failure.isSet()) {
        tellCaughtUp();
      }
    }
    metrics.update(queue, backlog, pruner.prunedFiles());
    failure.raiseIfDue(isDrained());
  }

  private void assignSplits() {
    for (Iterator<Integer> readers = waiting.iterator(); readers.hasNext(); ) {
      List<FileSplit> splits = dealer.next(context.currentParallelism(), status == Status.FINISHED);
      if (splits.isEmpty()) {
        return;
      }
      int reader = readers.next();
      inFlight.assigned(splits, reader);
      context.assignSplits(new SplitsAssignment<>(Map.of(reader, splits)));
      readers.remove();
    }
  }

  private void tellCaughtUp() {
    CaughtUp news = new CaughtUp(queue.cursor().version() - 1, watermark);
    for (int reader : waiting) {
      if (!news.equals(told.put(reader, news))) {
        context.sendEventToSourceReader(reader, news);
      }
    }
  }

  private boolean isDrained() {
    return queue.size() == 0 && waiting.size() == context.currentParallelism();
  }
}
