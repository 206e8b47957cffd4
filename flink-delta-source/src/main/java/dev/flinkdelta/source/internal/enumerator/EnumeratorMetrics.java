package dev.flinkdelta.source.internal.enumerator;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.source.internal.plan.SplitPlanner.Backlog;
import dev.flinkdelta.source.internal.split.FileSplit;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.ToLongFunction;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.groups.SplitEnumeratorMetricGroup;

/** Publishes the enumerator's figures to the threads of metric reporters. */
final class EnumeratorMetrics {
  private static final long NOTHING_WAITS = Long.MAX_VALUE;

  private record Figures(long nextVersion, long nextTime, long queued, long pruned, Backlog log) {}

  /**
   * After a global failover Flink keeps the gauges of the enumerator before, and refuses new ones.
   * So an operator's enumerators share their figures, for as long as some gauge holds them.
   */
  private static final Map<Map<String, String>, WeakReference<AtomicReference<Figures>>> SHARED =
      new HashMap<>();

  private final AtomicReference<Figures> figures;

  EnumeratorMetrics(SplitEnumeratorMetricGroup group) {
    figures = figuresOf(Map.copyOf(group.getAllVariables()));
    group.setUnassignedSplitsGauge(gauge(Figures::queued));
    group.gauge("pendingFiles", gauge(f -> f.queued() + f.log().pendingFiles()));
    group.gauge(
        "versionsBehind", gauge(f -> Math.max(0, f.log().latestVersion() - f.nextVersion() + 1)));
    group.gauge("millisBehind", gauge(f -> Math.max(0, System.currentTimeMillis() - f.nextTime())));
    group.gauge("lastReadVersion", gauge(f -> f.nextVersion() - 1));
    group.gauge("filesPlanned", gauge(f -> f.log().plannedFiles() - f.pruned()));
    group.gauge("filesSkipped", gauge(f -> f.log().skippedFiles() + f.pruned()));
  }

  void update(SplitQueue queue, Backlog backlog, long prunedFiles) {
    FileSplit next = queue.peek();
    figures.set(
        new Figures(
            next == null ? queue.cursor().version() : next.origin().version(),
            next == null ? NOTHING_WAITS : next.origin().timestamp(),
            queue.size(),
            prunedFiles,
            backlog));
  }

  private Gauge<Long> gauge(ToLongFunction<Figures> figure) {
    return () -> figure.applyAsLong(requireNonNull(figures.get()));
  }

  private static synchronized AtomicReference<Figures> figuresOf(Map<String, String> operator) {
    SHARED.values().removeIf(reference -> reference.get() == null);
    WeakReference<AtomicReference<Figures>> known = SHARED.get(operator);
    AtomicReference<Figures> figures = known == null ? null : known.get();
    if (figures == null) {
      figures = new AtomicReference<>(new Figures(0, NOTHING_WAITS, 0, 0, Backlog.UNKNOWN));
      SHARED.put(operator, new WeakReference<>(figures));
    }
    return figures;
  }
}
