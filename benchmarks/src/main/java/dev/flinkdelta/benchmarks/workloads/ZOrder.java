package dev.flinkdelta.benchmarks.workloads;

import dev.flinkdelta.benchmarks.data.Dataset;
import dev.flinkdelta.benchmarks.data.Events;
import dev.flinkdelta.benchmarks.harness.Trial;
import dev.flinkdelta.benchmarks.harness.Workload;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.write.TableFileWriter;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.table.DeltaSql;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.types.logical.RowType;

/** OPTIMIZE with ZORDER BY on two cores, and the files that point filters read afterwards. */
final class ZOrder implements Workload {
  static final int FILES = 200;
  private static final int PROBES = 50;

  @Override
  public String name() {
    return "zorder";
  }

  @Override
  public String description() {
    return "200 files of 4 M random events, ordered by a string and a decimal into as many files.";
  }

  @Override
  public List<String> contenders() {
    return List.of(US, "spark");
  }

  @Override
  public void run(Trial trial) throws Exception {
    long rowsPerFile = trial.scaled(20_000);
    Path folder = trial.folder().resolve("table");
    copyUnordered(trial, rowsPerFile, folder);
    String optimize = "OPTIMIZE delta.`" + folder + "` ZORDER BY (user_name, amount)";
    if (trial.contender().equals(US)) {
      TableEnvironment env = session(trial);
      trial.measureTime(() -> DeltaSql.execute(env, optimize).await());
    } else {
      trial.report("ms", sparkMillis(trial, folder, optimize));
    }
    probeAll(trial, TableRef.of(folder.toString()).log().latest());
    verify(trial, folder, FILES * rowsPerFile);
  }

  static void copyUnordered(Trial trial, long rowsPerFile, Path folder) throws Exception {
    Upsert.copy(trial.fixture("unordered-" + rowsPerFile, to -> load(to, rowsPerFile)), folder);
  }

  static TableEnvironment session(Trial trial) {
    TableEnvironment env = Jobs.batch();
    env.getConfig().set("parallelism.default", "2");
    env.executeSql(
        "CREATE CATALOG lake WITH ('type' = 'delta', 'warehouse' = %s)"
            .formatted(Lake.quote(trial.folder().resolve("warehouse"))));
    env.useCatalog("lake");
    return env;
  }

  /** Times an OPTIMIZE in Spark, which is given the table's own file size. */
  static double sparkMillis(Trial trial, Path folder, String optimize) throws Exception {
    Path spark = trial.fixture("spark", SparkProcess::start);
    String size =
        "SET spark.databricks.delta.optimize.maxFileSize = "
            + TableProperties.TARGET_FILE_SIZE.get(
                TableRef.of(folder.toString()).log().latest().metadata());
    return Trial.millis(() -> SparkProcess.sql(spark, size, optimize));
  }

  /** Reports the table's files, and how many of them point filters read. */
  static void probeAll(Trial trial, Snapshot ordered) {
    trial.report("files", count(ordered, new Predicate.IsNotNull(ColumnPath.of("id"))));
    probe(trial, ordered, "string", ZOrder::user);
    probe(trial, ordered, "decimal", ZOrder::amount);
    probe(trial, ordered, "both", i -> new Predicate.And(List.of(user(i), amount(i))));
  }

  static void verify(Trial trial, Path folder, long rows) throws Exception {
    Events events = new Events();
    TableEnvironment env = Jobs.batch();
    String table = Lake.DELTA.table(env, folder, events.columns(), Lake.Shape.PLAIN);
    Trial.verify(
        "the table's checksum",
        Jobs.aggregate(env, events.checksums(), table).toString(),
        Jobs.expected(trial, events, rows, events.checksums(), ""));
  }

  static void probe(Trial trial, Snapshot table, String name, IntFunction<Predicate> filter) {
    IntSummaryStatistics read =
        IntStream.range(0, PROBES).map(i -> count(table, filter.apply(i))).summaryStatistics();
    trial.report(name + ", mean", read.getAverage());
    trial.report(name + ", most", read.getMax());
  }

  private static int count(Snapshot table, Predicate filter) {
    return table.files(filter).toList().size();
  }

  static Predicate user(int probe) {
    String name =
        String.format(Locale.ROOT, "user_%05d", Dataset.below(Dataset.hash(probe), 100_000));
    return new Predicate.Compare(ColumnPath.of("user_name"), Predicate.Op.EQ, name);
  }

  private static Predicate amount(int probe) {
    BigDecimal amount = BigDecimal.valueOf(Dataset.below(Dataset.hash(~probe), 1_000_000), 2);
    return new Predicate.Compare(ColumnPath.of("amount"), Predicate.Op.EQ, amount);
  }

  private static void load(Path folder, long rowsPerFile) {
    Events events = new Events();
    RowType type = events.rowType();
    TableRef table = TableRef.of(folder.toString());
    Metadata metadata = Metadata.create(FlinkTypes.toDelta(type), List.of(), Map.of());
    List<AddFile> written = new ArrayList<>();
    try (TableFileWriter writer =
        new TableFileWriter(table.storage(), table.root(), metadata, type, WriteOptions.DEFAULT)) {
      for (long row = 0; row < FILES * rowsPerFile; row++) {
        writer.write(events.map(row));
        if ((row + 1) % rowsPerFile == 0) {
          written.addAll(writer.finish().addFiles(true));
        }
      }
    }
    long fileSize = written.stream().mapToLong(AddFile::size).sum() / FILES;
    Transaction.create(table.log(), metadata.withProperty("delta.targetFileSize", "" + fileSize))
        .add(written)
        .commit();
  }
}
