package dev.flinkdelta.benchmarks.workloads;

import dev.flinkdelta.benchmarks.data.Dataset;
import dev.flinkdelta.benchmarks.harness.Trial;
import dev.flinkdelta.benchmarks.harness.Workload;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.LogUpkeep;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import io.delta.kernel.ScanBuilder;
import io.delta.kernel.TableManager;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.internal.InternalScanFileUtils;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;

/** Opens a table and lists its files, all or those that statistics leave. No data file exists. */
record Plan(String name, String description, long commitsAtScaleOne, int filesPerCommit)
    implements Workload {
  static final Plan LONG_LOG =
      new Plan(
          "plan-100k",
          "Opening a table of 100,000 files and 10,000 commits, and listing its files.",
          10_000,
          10);
  static final Plan MILLION_FILES =
      new Plan("plan-1m", "The same with 1,000,000 files, in a 512 MB heap.", 1000, 1000);

  private static final int CHECKPOINT_INTERVAL = 10;
  private static final int FILES_PER_CHECKPOINT = 1_000_000;
  static final int FIRST_SIZE = 1_000_000;
  static final int ROWS_PER_FILE = 1000;
  static final long ALL = -1;
  static final StructType SCHEMA =
      StructType.of(
          new StructField("id", PrimitiveType.LONG, true),
          new StructField("user_name", PrimitiveType.STRING, true),
          new StructField("score", PrimitiveType.DOUBLE, true),
          new StructField("dt", PrimitiveType.DATE, true));

  @Override
  public List<String> contenders() {
    return List.of(US, "kernel");
  }

  @Override
  public int heapMegabytes() {
    return 512;
  }

  @Override
  public double warmUpScale() {
    return 1;
  }

  @Override
  public void run(Trial trial) throws Exception {
    long files = files(trial);
    String table = table(trial).toString();
    Lister lister = trial.contender().equals(US) ? Plan::ours : kernel();
    for (long listed = 0; trial.isWarmUp() && listed < trial.scaled(400_000); listed += files) {
      lister.count(table, ALL);
      lister.count(table, 0);
    }

    trial.measureTime(() -> Trial.verify("the files listed", lister.count(table, ALL), files));

    long id = files / 2 * ROWS_PER_FILE;
    trial.report(
        "with a filter, ms",
        Trial.millis(() -> Trial.verify("the files left", lister.count(table, id), 1L)));
  }

  long files(Trial trial) {
    return Math.max(2 * CHECKPOINT_INTERVAL, trial.scaled(commitsAtScaleOne)) * filesPerCommit;
  }

  /** Returns the table, whose file N has the size {@code FIRST_SIZE + N}. */
  Path table(Trial trial) throws Exception {
    long commits = files(trial) / filesPerCommit;
    return trial.fixture(name + "-" + commits, folder -> writeLog(folder, commits));
  }

  /** Counts the files that may hold an id, or all. */
  interface Lister {
    long count(String table, long id) throws IOException;
  }

  private static long ours(String table, long id) {
    return count(TableRef.of(table), id);
  }

  static long count(TableRef table, long id) {
    var snapshot = table.log().latest();
    long count = 0;
    try (var files =
        id == ALL
            ? snapshot.files()
            : snapshot.files(new Predicate.Compare(ColumnPath.of("id"), Predicate.Op.EQ, id))) {
      while (files.hasNext()) {
        count += files.next().size() > 0 ? 1 : 0;
      }
    }
    return count;
  }

  static Lister kernel() {
    Engine engine = DefaultEngine.create(new Configuration());
    return (table, id) -> {
      ScanBuilder scan = TableManager.loadSnapshot(table).build(engine).getScanBuilder();
      if (id != ALL) {
        scan =
            scan.withFilter(
                new io.delta.kernel.expressions.Predicate(
                    "=", new Column("id"), Literal.ofLong(id)));
      }
      long count = 0;
      try (var batches = scan.build().getScanFiles(engine)) {
        while (batches.hasNext()) {
          count += count(batches.next());
        }
      }
      return count;
    };
  }

  private static long count(FilteredColumnarBatch batch) throws IOException {
    long count = 0;
    try (var rows = batch.getRows()) {
      while (rows.hasNext()) {
        // Kernel's own helper also parses each path as a URI, which ours is not asked to do.
        var add = rows.next().getStruct(InternalScanFileUtils.ADD_FILE_ORDINAL);
        count += add.getLong(add.getSchema().indexOf("size")) > 0 ? 1 : 0;
      }
    }
    return count;
  }

  /** Writes the commits, with the last checkpoint as far behind as it ever gets. */
  private void writeLog(Path folder, long commits) throws IOException {
    DeltaLog log = TableRef.of(folder.toString()).log();

    Transaction.create(
            log,
            Metadata.create(
                SCHEMA,
                List.of("dt"),
                Map.of("delta.checkpointInterval", String.valueOf(CHECKPOINT_INTERVAL))))
        .commit();
    long checkpoint = (commits - 1) / CHECKPOINT_INTERVAL * CHECKPOINT_INTERVAL;
    for (long version = 1; version <= commits; version++) {
      List<Action> adds = new ArrayList<>();
      for (int i = 0; i < filesPerCommit; i++) {
        adds.add(file((version - 1) * filesPerCommit + i));
      }
      try (OutputStream out = Files.newOutputStream(Path.of(log.commitFile(version).path()))) {
        ActionJson.lines(adds).writeTo(out);
      }
      // A checkpoint keeps the paths since the one before in the heap, so a long log needs several.
      if (version == checkpoint
          || (version < checkpoint && version * filesPerCommit % FILES_PER_CHECKPOINT == 0)) {
        LogUpkeep.inline().afterCommit(log.latest(), Duration.ofMinutes(1));
      }
    }
    Trial.verify(
        "the last checkpoint", Collections.max(log.history().checkpointVersions()), checkpoint);
  }

  /** Returns the least values of a file's id, user_name and score. */
  static List<Object> minima(long number) {
    return List.of(
        number * ROWS_PER_FILE,
        "user_%05d".formatted(number % 977),
        Double.parseDouble("0." + number));
  }

  static List<Object> maxima(long number) {
    return List.of(
        (number + 1) * ROWS_PER_FILE - 1,
        "user_9%04d".formatted(number % 983),
        Double.parseDouble("9." + number));
  }

  /** Returns a file's partition, in days since 1970. */
  static int day(long number) {
    return Math.toIntExact(19_000 + number / 1000);
  }

  static AddFile file(long number) {
    String day = LocalDate.ofEpochDay(day(number)).toString();
    String stats =
        """
        {"numRecords":%d,"minValues":{"id":%d,"user_name":"%s","score":%s},\
        "maxValues":{"id":%d,"user_name":"%s","score":%s},\
        "nullCount":{"id":0,"user_name":0,"score":0}}"""
            .formatted(
                Stream.of(List.<Object>of(ROWS_PER_FILE), minima(number), maxima(number))
                    .flatMap(List::stream)
                    .toArray());
    String path =
        "dt="
            + day
            + "/part-"
            + new UUID(Dataset.hash(number), Dataset.hash(~number))
            + ".snappy.parquet";
    return AddFile.of(
        path, Map.of("dt", day), FIRST_SIZE + number, 1_700_000_000_000L + number, stats);
  }
}
