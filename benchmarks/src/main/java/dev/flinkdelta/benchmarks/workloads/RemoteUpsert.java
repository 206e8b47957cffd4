package dev.flinkdelta.benchmarks.workloads;

import dev.flinkdelta.benchmarks.data.Events;
import dev.flinkdelta.benchmarks.harness.ObjectStore;
import dev.flinkdelta.benchmarks.harness.Trial;
import org.apache.flink.table.api.TableEnvironment;

/** {@link Upsert} on an object store. */
final class RemoteUpsert implements RemoteWorkload {
  @Override
  public String name() {
    return "s3-upsert";
  }

  @Override
  public String description() {
    return "1.5 M changes of random hex ids to 3 M rows on S3.";
  }

  @Override
  public void run(Trial trial) throws Exception {
    int rows = Math.toIntExact(trial.scaled(3_000_000));
    long changes = Jobs.CORES * trial.scaled(1_500_000 / Jobs.CORES);
    Events events = new Events(Events.Text.UNIQUE);
    Events.Keys keys = Upsert.TEXT.keys(rows, changes);
    Events changed = new Events(Events.Text.UNIQUE, keys, rows);
    ObjectStore store = trial.objectStore();
    store.withFolder(
        location -> {
          RemoteWorkload.write(trial, location, Lake.Shape.KEYED, events, rows);
          TableEnvironment env = Jobs.onEveryCore(Jobs.streaming(trial));
          String table = RemoteWorkload.table(trial, env, location, Lake.Shape.KEYED, events);
          String input = Jobs.input(env, changed, changes);

          store.delayed(() -> trial.measureRate(changes, () -> Jobs.insert(env, table, input)));

          TableEnvironment batch = Jobs.onEveryCore(Jobs.batch());
          Trial.verify(
              "the count and sums",
              Jobs.aggregate(
                  batch,
                  events.checksums().subList(0, 3),
                  RemoteWorkload.table(trial, batch, location, Lake.Shape.KEYED, events)),
              Upsert.expected(events, keys, rows, changes));
        });
  }
}
