package dev.flinkdelta.benchmarks.workloads;

import dev.flinkdelta.benchmarks.data.Dataset;
import dev.flinkdelta.benchmarks.data.Events;
import dev.flinkdelta.benchmarks.data.GeneratedTable;
import dev.flinkdelta.benchmarks.harness.Trial;
import dev.flinkdelta.benchmarks.harness.Workload;
import java.nio.file.Path;
import java.util.List;
import java.util.function.LongFunction;
import org.apache.flink.table.api.TableEnvironment;

/** A batch query that aggregates every column, over the table that the contender wrote. */
record Scan(String name, String description, LongFunction<String> where) implements Workload {
  static final Scan FULL = new Scan("scan-full", "All of 10 M events.", rows -> "");
  static final Scan RANGE =
      new Scan(
          "scan-range",
          "A range of ids that holds 1% of 10 M events, which are stored in that order.",
          rows -> " WHERE id >= " + rows / 2 + " AND id <= " + (rows / 2 + rows / 100));
  static final Scan POINT =
      new Scan(
          "scan-point",
          "One user of 100,000 in 10 M events, whose rows lie scattered.",
          rows -> " WHERE user_name = 'user_42424'");

  @Override
  public List<String> contenders() {
    return Lake.names(Lake.DELTA, Lake.ICEBERG, Lake.PAIMON, Lake.FILESYSTEM);
  }

  @Override
  public double warmUpScale() {
    return 1;
  }

  @Override
  public void run(Trial trial) throws Exception {
    Lake lake = Lake.of(trial.contender());
    long rows = trial.scaled(10_000_000);
    Dataset events = new Events();
    Path folder =
        trial.fixture(
            "events-" + lake + "-" + rows,
            target -> {
              TableEnvironment env = Jobs.streaming(trial);
              Jobs.insert(
                  env,
                  lake.table(env, target, events.columns(), Lake.Shape.PLAIN),
                  GeneratedTable.create(env, "input", events, rows));
            });
    String filter = where.apply(rows);
    String expected = Jobs.expected(trial, events, rows, events.checksums(), filter);
    TableEnvironment env = Jobs.batch();
    String table = lake.table(env, folder, events.columns(), Lake.Shape.PLAIN);

    trial.measureRate(
        rows,
        () ->
            Trial.verify(
                "the result",
                Jobs.aggregate(env, events.checksums(), table + filter).toString(),
                expected));
  }
}
