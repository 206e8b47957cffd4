package dev.flinkdelta.benchmarks.workloads;

import dev.flinkdelta.benchmarks.data.Dataset;
import dev.flinkdelta.benchmarks.data.Events;
import dev.flinkdelta.benchmarks.harness.ObjectStore;
import dev.flinkdelta.benchmarks.harness.Trial;
import org.apache.flink.table.api.TableEnvironment;

/** {@link Scan} on an object store. */
record RemoteScan(String name, String description, long size, Lake.Shape shape)
    implements RemoteWorkload {
  static final RemoteScan LARGE_FILES =
      new RemoteScan(
          "s3-scan-unique",
          "All of 5 M events with a hex id and a URL that never repeats, from S3.",
          5_000_000,
          Lake.Shape.PLAIN);
  static final RemoteScan SMALL_FILES =
      new RemoteScan(
          "s3-scan-partitions",
          "All of 1 M such events in the small files of 200 partitions, from S3.",
          1_000_000,
          Lake.Shape.PARTITIONED);

  @Override
  public double warmUpScale() {
    return 1;
  }

  @Override
  public void run(Trial trial) throws Exception {
    long rows = trial.scaled(size);
    Dataset events = new Events(Events.Text.UNIQUE);
    ObjectStore store = trial.objectStore();
    String location =
        store.fixture(
            String.join("-", name, trial.contender(), Long.toString(rows)),
            target -> RemoteWorkload.write(trial, target, shape, events, rows));
    String expected = Jobs.expected(trial, events, rows, events.checksums(), "");
    TableEnvironment env = Jobs.onEveryCore(Jobs.batch());
    String table = RemoteWorkload.table(trial, env, location, shape, events);

    store.delayed(
        () ->
            trial.measureRate(
                rows,
                () ->
                    Trial.verify(
                        "the result",
                        Jobs.aggregate(env, events.checksums(), table).toString(),
                        expected)));
  }
}
