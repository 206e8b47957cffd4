package dev.flinkdelta.benchmarks.workloads;

import dev.flinkdelta.benchmarks.harness.ObjectStore;
import dev.flinkdelta.benchmarks.harness.Trial;
import dev.flinkdelta.core.internal.log.TableRef;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.util.function.FunctionWithException;

/** {@link Plan} on an object store, where Iceberg and Paimon hold the same files. */
final class RemotePlan implements RemoteWorkload {
  private static final Plan TABLE =
      new Plan(
          "s3-plan",
          "Opening a table of 110,000 files and 110 commits on S3, and listing its files.",
          110,
          1000);

  @Override
  public String name() {
    return TABLE.name();
  }

  @Override
  public String description() {
    return TABLE.description();
  }

  @Override
  public List<String> contenders() {
    return List.of(US, "kernel", "iceberg", "paimon");
  }

  @Override
  public double warmUpScale() {
    return 1;
  }

  @Override
  public void run(Trial trial) throws Exception {
    long files = TABLE.files(trial);
    ObjectStore store = trial.objectStore();

    long id = files / 2 * Plan.ROWS_PER_FILE;
    // Once is enough to connect. The warm-up also has code compiled.
    for (int i = 0; i < (trial.isWarmUp() ? 4 : 1); i++) {
      Trial.verify("the files listed", lister(trial, store, files).apply(Plan.ALL), files);
      Trial.verify("the files left", lister(trial, store, files).apply(id), 1L);
    }
    var all = lister(trial, store, files);
    var filtered = lister(trial, store, files);

    store.delayed(
        () ->
            trial.measureTime(() -> Trial.verify("the files listed", all.apply(Plan.ALL), files)));

    trial.report(
        "with a filter, ms",
        store.delayedMillis(() -> Trial.verify("the files left", filtered.apply(id), 1L)));
  }

  /** Returns what counts the files that may hold an id. It has no metadata in a cache. */
  private static FunctionWithException<Long, Long, Exception> lister(
      Trial trial, ObjectStore store, long files) throws Exception {
    int perCommit = TABLE.filesPerCommit();
    if (trial.contender().equals("iceberg")) {
      String location =
          store.fixture(
              "plan-iceberg-" + files, to -> new IcebergFiles(trial, to).write(files, perCommit));
      return new IcebergFiles(trial, location)::count;
    } else if (trial.contender().equals("paimon")) {
      String location =
          store.fixture("plan-paimon-" + files, to -> new PaimonFiles(to).write(files, perCommit));
      return new PaimonFiles(location)::count;
    }
    String location =
        store.fixture("plan-delta-" + files, to -> store.upload(TABLE.table(trial), to));
    if (!trial.contender().equals(US)) {
      Plan.Lister kernel = Plan.kernel();
      return id -> kernel.count(location, id);
    }
    // A client remembers log files. Other options get another client, which is connected here.
    TableRef table =
        TableRef.of(location, Map.of("fs.benchmarks.client", UUID.randomUUID().toString()));
    table.storage().stat(table.root());
    return id -> Plan.count(table, id);
  }
}
