package dev.flinkdelta.benchmarks.workloads;

import dev.flinkdelta.benchmarks.data.Bids;
import dev.flinkdelta.benchmarks.harness.Trial;
import dev.flinkdelta.benchmarks.harness.Workload;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/**
 * Three jobs in a row: bids go into an append table, a second job tails it into a keyed table of
 * totals, and a third tails that.
 *
 * <p>Iceberg cannot tail a table that takes upserts. Its second job only appends each new total to
 * a log, which is less work than keeping a keyed table.
 */
final class Pipeline implements Workload {
  private static final String TOTALS =
      "id BIGINT, bids BIGINT, prices BIGINT, latest TIMESTAMP_LTZ(3)";
  private static final int SECONDS = 18;

  /** Flink generates code for each job, which the JVM must compile before it is measured. */
  private static final int UNMEASURED_SECONDS = 27;

  /** These create the tables, so that the next job can start. */
  private static final long FIRST_BIDS = 10_000;

  private static final Duration BIDS_CHECKPOINTS = Duration.ofSeconds(1);

  /** With equal intervals, a whole run would keep the luck of how its two jobs began. */
  private static final Duration TOTALS_CHECKPOINTS = Duration.ofMillis(900);

  /** The jobs run in this JVM. */
  private static volatile BidderTotals seen = new BidderTotals();

  @Override
  public String name() {
    return "pipeline";
  }

  @Override
  public String description() {
    return "200,000 Nexmark bids a second for 18 s into an append table, tailed into totals by bidder, tailed again.";
  }

  @Override
  public List<String> contenders() {
    return Lake.names(Lake.DELTA, Lake.ICEBERG, Lake.PAIMON);
  }

  @Override
  public double warmUpScale() {
    return 0.02;
  }

  @Override
  public void run(Trial trial) throws Exception {
    Lake lake = Lake.of(trial.contender());
    long rows = trial.scaled((long) SECONDS * PacedBids.PER_SECOND);
    long unmeasured = FIRST_BIDS + trial.scaled((long) UNMEASURED_SECONDS * PacedBids.PER_SECOND);
    long all = unmeasured + rows;
    Path file =
        trial.fixture("bids-" + all, to -> Bids.save(to.resolve("rows"), all)).resolve("rows");
    seen = new BidderTotals();
    List<JobClient> jobs = new ArrayList<>();
    try {
      jobs.add(writeBids(trial, lake, file));
      PacedBids.releaseUpTo(FIRST_BIDS);
      await(jobs, () -> exists(trial, lake, "bids"));
      jobs.add(writeTotals(trial, lake));
      await(jobs, () -> exists(trial, lake, "totals"));
      jobs.add(readTotals(trial, lake));
      await(jobs, () -> seen.bids() >= FIRST_BIDS);
      pass(unmeasured, jobs);
      seen.takeDelays();

      trial.measureCost(rows, () -> pass(all, jobs));
    } finally {
      for (JobClient job : jobs) {
        if (!job.getJobExecutionResult().isDone()) {
          Tail.stop(job);
        }
      }
    }
    double[] delays = seen.takeDelays();
    trial.report("median delay, ms", delays[delays.length / 2]);
    trial.report("99th percentile, ms", delays[(int) (delays.length * 0.99)]);
    Trial.verify("that all totals are right", seen.match(file, all), true);
  }

  /** A Delta table begins with its first commit, and the others when they are declared. */
  private static boolean exists(Trial trial, Lake lake, String table) {
    return lake != Lake.DELTA
        || Files.exists(trial.folder().resolve(table + "/_delta_log/%020d.json".formatted(0)));
  }

  /** Releases bids, and waits until the last job has seen them all in its totals. */
  private static void pass(long end, List<JobClient> jobs) throws Exception {
    PacedBids.releaseUpTo(end);
    await(jobs, () -> seen.bids() >= end);
  }

  private static void await(List<JobClient> jobs, BooleanSupplier done) throws Exception {
    var results =
        jobs.stream().map(JobClient::getJobExecutionResult).toArray(CompletableFuture<?>[]::new);
    CompletableFuture<Object> failed = CompletableFuture.anyOf(results);
    while (!done.getAsBoolean()) {
      if (failed.isDone()) {
        throw new IllegalStateException("A job ended: " + failed.get());
      }
      Thread.sleep(20);
    }
  }

  private static JobClient writeBids(Trial trial, Lake lake, Path file) {
    var env =
        StreamExecutionEnvironment.getExecutionEnvironment(Jobs.streaming(trial, BIDS_CHECKPOINTS));
    StreamTableEnvironment tables = StreamTableEnvironment.create(env);
    return insert(tables.fromDataStream(PacedBids.stream(env, file)), bids(trial, lake, tables));
  }

  private static JobClient writeTotals(Trial trial, Lake lake) {
    Configuration settings = Jobs.streaming(trial, TOTALS_CHECKPOINTS);
    // A checkpoint ends a mini-batch too, so these add no delay.
    settings.setString("table.exec.mini-batch.enabled", "true");
    settings.setString("table.exec.mini-batch.allow-latency", "1 s");
    settings.setString("table.exec.mini-batch.size", "50000");
    StreamTableEnvironment tables =
        StreamTableEnvironment.create(StreamExecutionEnvironment.getExecutionEnvironment(settings));
    Table totals =
        tables.sqlQuery(
            "SELECT bidder, COUNT(*), SUM(price), MAX(date_time) FROM %s %s GROUP BY bidder"
                .formatted(bids(trial, lake, tables), lake.tailHint()));
    if (lake == Lake.ICEBERG) {
      DataStream<Row> changes =
          tables.toChangelogStream(totals, Schema.derived(), ChangelogMode.upsert());
      totals = tables.fromDataStream(changes.map(Pipeline::asInsert, changes.getType()));
    }
    return insert(totals, totals(trial, lake, tables));
  }

  private static JobClient readTotals(Trial trial, Lake lake) throws Exception {
    var env =
        StreamExecutionEnvironment.getExecutionEnvironment(Jobs.streaming(trial, BIDS_CHECKPOINTS));
    StreamTableEnvironment tables = StreamTableEnvironment.create(env);
    tables
        .toChangelogStream(
            tables.sqlQuery("SELECT * FROM " + totals(trial, lake, tables) + " " + lake.tailHint()))
        .filter(
            change -> {
              seen.add(change);
              return false;
            })
        .sinkTo(new DiscardingSink<>());
    return env.executeAsync();
  }

  private static Row asInsert(Row change) {
    change.setKind(RowKind.INSERT);
    return change;
  }

  private static JobClient insert(Table rows, String table) {
    return rows.executeInsert(table).getJobClient().orElseThrow();
  }

  private static String bids(Trial trial, Lake lake, TableEnvironment env) {
    return lake.table(
        env,
        "bids",
        trial.folder().resolve("bids").toString(),
        Map.of(),
        Bids.COLUMNS,
        Lake.Shape.PLAIN);
  }

  private static String totals(Trial trial, Lake lake, TableEnvironment env) {
    return lake.table(
        env,
        "totals",
        trial.folder().resolve("totals").toString(),
        Map.of(),
        TOTALS,
        lake == Lake.ICEBERG ? Lake.Shape.PLAIN : Lake.Shape.CHANGELOG);
  }
}
