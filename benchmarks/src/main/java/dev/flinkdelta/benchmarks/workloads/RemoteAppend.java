package dev.flinkdelta.benchmarks.workloads;

import dev.flinkdelta.benchmarks.data.Dataset;
import dev.flinkdelta.benchmarks.data.Events;
import dev.flinkdelta.benchmarks.harness.ObjectStore;
import dev.flinkdelta.benchmarks.harness.Trial;
import java.util.List;
import org.apache.flink.table.api.TableEnvironment;

/** {@link Append} on an object store. */
record RemoteAppend(String name, String description, long size, Lake.Shape shape)
    implements RemoteWorkload {
  static final RemoteAppend PLAIN =
      new RemoteAppend(
          "s3-append-unique",
          "5 M events with a hex id and a URL that never repeats, to S3.",
          5_000_000,
          Lake.Shape.PLAIN);
  static final RemoteAppend PARTITIONS =
      new RemoteAppend(
          "s3-append-partitions",
          "1 M such events over 200 partitions in random order, to S3.",
          1_000_000,
          Lake.Shape.PARTITIONED);

  @Override
  public void run(Trial trial) throws Exception {
    long rows = trial.scaled(size);
    Dataset events = new Events(Events.Text.UNIQUE);
    List<String> checksums = events.checksums().subList(0, 3);
    ObjectStore store = trial.objectStore();
    store.withFolder(
        location -> {
          TableEnvironment env = Jobs.onEveryCore(Jobs.streaming(trial));
          String table = RemoteWorkload.table(trial, env, location, shape, events);
          String input = Jobs.input(env, events, rows);

          store.delayed(() -> trial.measureRate(rows, () -> Jobs.insert(env, table, input)));

          TableEnvironment batch = Jobs.onEveryCore(Jobs.batch());
          Trial.verify(
              "the table's checksum",
              Jobs.aggregate(
                      batch, checksums, RemoteWorkload.table(trial, batch, location, shape, events))
                  .toString(),
              Jobs.expected(trial, events, rows, checksums, ""));
        });
  }
}
