package dev.flinkdelta.sink.internal.commit;

import dev.flinkdelta.core.internal.log.LogUpkeep;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;

/** The committer's metrics. Gauges are -1 until the first commit. */
final class CommitMetrics {
  private final Counter commits;
  private final Counter conflicts;
  private volatile long durationMillis = -1;
  private volatile long version = -1;
  private volatile long committedAt = -1;

  CommitMetrics(MetricGroup group, LogUpkeep upkeep) {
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

  void committed(long newVersion, long startNanos) {
    commits.inc();
    durationMillis = (System.nanoTime() - startNanos) / 1_000_000;
    version = newVersion;
    committedAt = System.currentTimeMillis();
  }
}
