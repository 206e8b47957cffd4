package dev.flinkdelta.benchmarks.workloads;

import dev.flinkdelta.benchmarks.data.Events;
import dev.flinkdelta.benchmarks.data.GeneratedTable;
import dev.flinkdelta.benchmarks.harness.Meter;
import dev.flinkdelta.benchmarks.harness.Series;
import dev.flinkdelta.benchmarks.harness.Trial;
import dev.flinkdelta.benchmarks.harness.Workload;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.TableRef;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;

/** A stream that commits for a long time with automatic upkeep, early on and at its end. */
final class Soak implements Workload {
  private static final long SMALL_FILE = 1 << 20;

  // The retention periods shrink with the time between commits.
  private static final String UPKEEP =
      """
      /*+ OPTIONS('delta.autoOptimize.autoCompact' = 'true', 'delta.targetFileSize' = '2mb',
        'delta.logRetentionDuration' = 'interval 10 seconds',
        'delta.deletedFileRetentionDuration' = 'interval 10 seconds') */""";

  @Override
  public String name() {
    return "soak";
  }

  @Override
  public String description() {
    return "10,000 commits of 100 rows with automatic upkeep, measured over the 200 up to commit 1,000 and the last 200.";
  }

  @Override
  public List<String> contenders() {
    return List.of(US);
  }

  @Override
  public double warmUpScale() {
    return 0.05;
  }

  @Override
  public void run(Trial trial) throws Exception {
    long commits = Math.max(100, trial.scaled(10_000));
    Path folder = trial.folder().resolve("table");
    TableEnvironment env = TableEnvironment.create(Jobs.streaming(trial, Duration.ofMillis(10)));
    Events events = new Events();
    String input =
        GeneratedTable.create(
            env, "input", events, Long.MAX_VALUE, RateLimiterStrategy.perCheckpoint(100));
    String table = Lake.DELTA.table(env, folder, events.columns(), Lake.Shape.PLAIN);
    JobClient job =
        env.executeSql("INSERT INTO %s %s SELECT * FROM %s".formatted(table, UPKEEP, input))
            .getJobClient()
            .orElseThrow();
    Follower follower = new Follower(TableRef.of(folder.toString()).log(), job);
    try {
      follower.sample(trial, "early", commits / 10, commits / 50);
      follower.sample(trial, "end", commits, commits / 50);
    } finally {
      Tail.stop(job);
    }
    trial.report("rewrites per byte", (double) follower.rewritten / follower.appended);

    TableEnvironment batch = Jobs.batch();
    Row found =
        Jobs.aggregate(
            batch,
            List.of("MAX(id) + 1", "COUNT(*)", "SUM(id)"),
            Lake.DELTA.table(batch, folder, events.columns(), Lake.Shape.PLAIN));
    long rows = found.<Long>getFieldAs(0);
    Trial.verify("the count and sum", found, Row.of(rows, rows, rows * (rows - 1) / 2));
  }

  /** Reads each commit as it lands, before the log is cleaned. */
  private static final class Follower {
    private final DeltaLog log;
    private final JobClient job;
    private final Set<String> smallFiles = new HashSet<>();
    private long version = -1;
    private long appended;
    private long rewritten;

    Follower(DeltaLog log, JobClient job) {
      this.log = log;
      this.job = job;
    }

    /** Follows the log to a version, and reports on the commits just before it. */
    void sample(Trial trial, String label, long until, long window) throws Exception {
      List<Double> commitTimes = new ArrayList<>();
      List<Double> openTimes = new ArrayList<>();
      List<Integer> small = new ArrayList<>();
      while (version < until) {
        advance();
        if (version > until - window) {
          commitTimes.add(Gauges.read("lastCommitDurationMs"));
          small.add(smallFiles.size());
          // 7 shares no factor with the checkpoint interval, so every distance from one is tried.
          if ((until - version) % 7 == 0) {
            openTimes.add(Trial.millis(() -> log.latest().files().toList()));
          }
        }
      }
      trial.report(
          label + " commit ms", commitTimes.stream().mapToDouble(t -> t).average().orElseThrow());
      trial.report(label + " open ms", Series.median(openTimes));
      trial.report(label + " small files", Series.median(small));
      trial.report(label + " heap MB", Meter.liveHeap() / 1e6);
    }

    private void advance() throws Exception {
      Optional<Commit> next = log.commitIfPresent(version + 1);
      while (next.isEmpty()) {
        if (job.getJobExecutionResult().isDone()) {
          throw new IllegalStateException("The job ended: " + job.getJobExecutionResult().get());
        }
        Thread.sleep(5);
        next = log.commitIfPresent(version + 1);
      }
      version++;
      next.get().all(RemoveFile.class).forEach(file -> smallFiles.remove(file.path()));
      for (AddFile file : next.get().all(AddFile.class)) {
        appended += file.dataChange() ? file.size() : 0;
        rewritten += file.dataChange() ? 0 : file.size();
        if (file.size() < SMALL_FILE) {
          smallFiles.add(file.path());
        }
      }
    }
  }
}
