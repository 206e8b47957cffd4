package dev.flinkdelta.benchmarks.workloads;

import dev.flinkdelta.benchmarks.data.Events;
import dev.flinkdelta.benchmarks.harness.Trial;
import dev.flinkdelta.benchmarks.harness.Workload;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.schema.ClusterBy;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.format.internal.write.TableFileWriter;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.table.DeltaSql;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.flink.table.api.TableEnvironment;

/** Liquid clustering on two cores: a first OPTIMIZE, and a second after 1% more rows. */
final class Cluster implements Workload {
  @Override
  public String name() {
    return "cluster";
  }

  @Override
  public String description() {
    return "200 files of 1 M random events, clustered by a string and a decimal, and again after 1% more rows.";
  }

  @Override
  public List<String> contenders() {
    return List.of(US, "spark");
  }

  @Override
  public void run(Trial trial) throws Exception {
    long rowsPerFile = trial.scaled(5_000);
    long rows = ZOrder.FILES * rowsPerFile;
    Path folder = trial.folder().resolve("table");
    ZOrder.copyUnordered(trial, rowsPerFile, folder);
    DeltaLog log = TableRef.of(folder.toString()).log();
    Snapshot loaded = log.latest();
    Transaction.on(loaded)
        .metadata(loaded.metadata().withProperty(ClusterBy.KEY, "user_name, amount"))
        .commit();

    trial.report("ms", optimize(trial, folder));
    ZOrder.probeAll(trial, log.latest());

    Snapshot grown = append(log.latest(), rows, rows / 100);
    trial.report("second, ms", optimize(trial, folder));
    Snapshot last = log.latest();
    Set<String> kept = new HashSet<>();
    last.files().drain(file -> kept.add(file.path()));
    List<AddFile> before = grown.files().toList();
    long rewritten =
        before.stream().filter(file -> !kept.contains(file.path())).mapToLong(AddFile::size).sum();
    trial.report(
        "second, % rewritten", 100.0 * rewritten / before.stream().mapToLong(AddFile::size).sum());
    ZOrder.probe(trial, last, "second, string", ZOrder::user);
    ZOrder.verify(trial, folder, rows + rows / 100);
  }

  private static double optimize(Trial trial, Path folder) throws Exception {
    String optimize = "OPTIMIZE delta.`" + folder + "`";
    if (!trial.contender().equals(US)) {
      return ZOrder.sparkMillis(trial, folder, optimize);
    }
    TableEnvironment env = ZOrder.session(trial);
    return Trial.millis(() -> DeltaSql.execute(env, optimize).await());
  }

  private static Snapshot append(Snapshot table, long firstRow, long rows) {
    Events events = new Events();
    TableRef ref = table.table();
    try (TableFileWriter writer =
        new TableFileWriter(
            ref.storage(), ref.root(), table.metadata(), events.rowType(), WriteOptions.DEFAULT)) {
      LongStream.range(firstRow, firstRow + rows).forEach(row -> writer.write(events.map(row)));
      return Transaction.on(table).add(writer.finish().addFiles(true)).commit().snapshot();
    }
  }
}
