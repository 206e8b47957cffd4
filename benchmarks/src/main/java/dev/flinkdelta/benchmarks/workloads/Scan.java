package dev.flinkdelta.benchmarks.workloads;

import dev.flinkdelta.benchmarks.data.Dataset;
import dev.flinkdelta.benchmarks.data.Events;
import dev.flinkdelta.benchmarks.harness.Trial;
import dev.flinkdelta.benchmarks.harness.Workload;
import java.nio.file.Path;
import java.util.List;
import java.util.function.LongFunction;
import org.apache.flink.table.api.TableEnvironment;

/** A batch query that aggregates every column, over the table that the contender wrote. */
record Scan(
    String name, String description, Events.Text text, Lake.Shape shape, LongFunction<String> where)
    implements Workload {
  static final Scan UNIQUE =
      new Scan(
          "scan-unique",
          "All of 10 M events with a hex id and a URL that never repeats.",
          Events.Text.UNIQUE,
          Lake.Shape.PLAIN,
          rows -> "");
  static final Scan ID =
      new Scan(
          "scan-id",
          "One hex id of 10 M, in a table with Bloom filters.",
          Events.Text.UNIQUE,
          Lake.Shape.BLOOM,
          rows -> " WHERE id = '" + Events.hexId(rows / 3) + "'");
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

  private Scan(String name, String description, LongFunction<String> where) {
    this(name, description, Events.Text.REPEATING, Lake.Shape.PLAIN, where);
  }

  @Override
  public List<String> contenders() {
    if (shape == Lake.Shape.BLOOM) {
      return Lake.names(Lake.DELTA, Lake.ICEBERG, Lake.PAIMON);
    }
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
    Dataset events = new Events(text);
    Path folder =
        trial.fixture(
            String.join("-", "events", text.name(), shape.name(), lake.name(), Long.toString(rows)),
            target -> {
              // Checkpoints would cut the files at random, and Iceberg has lost rows to them.
              TableEnvironment env = Jobs.onEveryCore(Jobs.batch());
              Jobs.insert(
                  env,
                  lake.table(env, target, events.columns(), shape),
                  Jobs.input(env, events, rows));
            });
    String filter = where.apply(rows);
    String expected = Jobs.expected(trial, events, rows, events.checksums(), filter);
    TableEnvironment env = Jobs.onEveryCore(Jobs.batch());
    String table = lake.table(env, folder, events.columns(), shape);

    trial.measureRate(
        rows,
        () ->
            Trial.verify(
                "the result",
                Jobs.aggregate(env, events.checksums(), table + filter).toString(),
                expected));
  }
}
