package dev.flinkdelta.sink.internal.commit;

import dev.flinkdelta.core.internal.log.LogUpkeep;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.txn.CommitResult;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/** The committer's metrics. Gauges are -1 until the first commit. */
final class CommitMetrics {
  private final @Nullable TableRef deadLetters;
  private final Counter commits;
  private final Counter conflicts;
  private volatile long durationMillis = -1;
  private volatile long version = -1;
  private volatile long committedAt = -1;

  CommitMetrics(MetricGroup group, LogUpkeep upkeep, @Nullable TableRef deadLetters) {
    this.deadLetters = deadLetters;
    commits = group.counter("numCommits");
    conflicts = group.counter("numCommitConflicts");
    group.gauge("lastCommitDurationMs", () -> durationMillis);
    group.gauge("lastCommittedVersion", () -> version);
    group.gauge(
        "lastCommitAgeMs", () -> committedAt < 0 ? -1L : System.currentTimeMillis() - committedAt);
    group.gauge("numLogUpkeepFailures", upkeep::failures);
  }

  void conflicts(int count) {
    conflicts.inc(count);
  }

  void committed(CommitResult result, long startNanos) {
    commits.inc();
    // A stream of nothing but bad rows must not look as if the table were fresh.
    if (result.snapshot().table().equals(deadLetters)) {
      return;
    }
    durationMillis = (System.nanoTime() - startNanos) / 1_000_000;
    version = result.version();
    committedAt = System.currentTimeMillis();
  }
}
