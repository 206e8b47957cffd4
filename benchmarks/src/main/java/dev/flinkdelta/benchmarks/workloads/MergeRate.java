package dev.flinkdelta.benchmarks.workloads;

import static dev.flinkdelta.benchmarks.data.Dataset.below;
import static dev.flinkdelta.benchmarks.data.Dataset.hash;

import dev.flinkdelta.benchmarks.data.Events;
import dev.flinkdelta.benchmarks.data.GeneratedTable;
import dev.flinkdelta.benchmarks.harness.Trial;
import dev.flinkdelta.benchmarks.harness.Workload;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * A new streaming job that needs each key's current row: random keys, a writer on each core, and a
 * checkpoint every second. Both tables produce a change feed. After its third checkpoint the job
 * runs for a fixed time, and is then drained. The steady rate is that of this part, and the plain
 * rate that of the whole job.
 */
record MergeRate(Kind kind, int millions) implements Workload {
  private static final int SECONDS = 20;
  private static final int CORES = Runtime.getRuntime().availableProcessors();

  /** How many changes the source has emitted. It runs in this JVM. */
  private static final AtomicLong EMITTED = new AtomicLong();

  /** The kinds that this JVM has warmed up with. */
  private static final Set<Kind> COMPILED = new HashSet<>();

  /**
   * What the changes do.
   *
   * @param columns those of the table, or null for all of {@link Events}
   * @param changed the columns that the stream gives
   */
  record Kind(String name, String options, @Nullable String columns, @Nullable String changed) {}

  static List<Workload> all() {
    return Stream.of(
            new Kind("upsert", "'merge-engine' = 'deduplicate'", null, null),
            new Kind("partial", "'merge-engine' = 'partial-update'", null, "id, ts, url, quantity"),
            new Kind(
                "sum",
                "'merge-engine' = 'aggregation', 'fields.default-aggregate-function' = 'sum', 'fields.ts.aggregate-function' = 'max'",
                "id BIGINT, ts TIMESTAMP_LTZ(6), score DOUBLE, quantity BIGINT, amount DECIMAL(12, 2)",
                "id, ts, score, quantity, amount"))
        .<Workload>flatMap(kind -> Stream.of(new MergeRate(kind, 2), new MergeRate(kind, 20)))
        .toList();
  }

  @Override
  public String name() {
    return "merge-%s-%dm".formatted(kind.name(), millions);
  }

  @Override
  public String description() {
    return "%d s of changes to random keys of %d M rows, with a change feed: %s."
        .formatted(SECONDS, millions, kind.options());
  }

  @Override
  public List<String> contenders() {
    return Lake.names(Lake.DELTA, Lake.PAIMON);
  }

  /** Paimon's buffers and caches need it. */
  @Override
  public int heapMegabytes() {
    return 3072;
  }

  @Override
  public double warmUpScale() {
    return 0.5 / millions;
  }

  @Override
  public void run(Trial trial) throws Exception {
    int rows = Math.toIntExact(trial.scaled(millions * 1_000_000L));
    Path folder = trial.folder().resolve("table");
    Path loaded =
        trial.fixture(
            "merge-%s-%s-%d".formatted(kind.name(), trial.contender(), rows),
            target -> {
              TableEnvironment env = Jobs.batch();
              env.getConfig().set(CoreOptions.DEFAULT_PARALLELISM, CORES);
              insert(
                      env,
                      "OVERWRITE " + table(trial, env, folder),
                      kind.columns() == null ? null : kind.changed(),
                      new Events(),
                      rows)
                  .await();
              Files.move(folder, target.resolve("table"));
            });
    Upsert.copy(loaded.resolve("table"), folder);
    Map<String, Double> parts = new LinkedHashMap<>();

    trial.measureRate(() -> stream(trial, folder, rows, parts));
    parts.forEach(trial::report);
    TableEnvironment batch = Jobs.batch();
    Row found =
        Jobs.aggregate(
            batch,
            List.of("COUNT(*)", "SUM(CAST(quantity AS BIGINT))"),
            table(trial, batch, folder));
    Trial.verify(
        "the count and the sum", found, Row.of((long) rows, quantities(rows, EMITTED.get())));
  }

  private long stream(Trial trial, Path folder, int rows, Map<String, Double> parts)
      throws Exception {
    long start = System.nanoTime();
    EMITTED.set(0);
    JobClient job = start(trial, folder, rows);
    CompletableFuture<JobExecutionResult> end = job.getJobExecutionResult();
    Path checkpoints = trial.folder().resolve("checkpoints").resolve(job.getJobID().toString());
    while (!end.isDone() && lastCheckpoint(checkpoints) < 3) {
      Thread.sleep(20);
    }
    long warm = System.nanoTime();
    long before = EMITTED.get();
    Thread.sleep(1000L * (!trial.isWarmUp() ? SECONDS : COMPILED.add(kind) ? SECONDS : 1));
    if (!end.isDone()) {
      // The job's cluster closes with the job, and may not answer. The job's result tells.
      var unused =
          job.stopWithSavepoint(
              true,
              trial.folder().resolve("savepoints").toUri().toString(),
              SavepointFormatType.CANONICAL);
    }
    end.get();
    parts.put("steady rows/s", (EMITTED.get() - before) * 1e9 / (System.nanoTime() - warm));
    parts.put("warm-up, s", (warm - start) / 1e9);
    return EMITTED.get();
  }

  /** Only the sink is parallel, so that each key's changes keep their order. */
  private JobClient start(Trial trial, Path folder, int rows) throws Exception {
    TableEnvironment env = TableEnvironment.create(Jobs.streaming(trial, Duration.ofSeconds(1)));
    boolean paced = trial.isWarmUp();
    Events.Keys keys =
        index -> {
          EMITTED.lazySet(index + 1);
          if (paced && index % 64 == 0) {
            // With every core busy, the compiler would need minutes.
            LockSupport.parkNanos(1_000_000);
          }
          return keyOf(index, rows);
        };
    return insert(
            env,
            "INTO " + table(trial, env, folder),
            kind.changed(),
            new Events(keys, rows),
            Long.MAX_VALUE)
        .getJobClient()
        .orElseThrow();
  }

  private static long lastCheckpoint(Path folder) {
    return Stream.of(Objects.requireNonNullElse(folder.toFile().listFiles(), new File[0]))
        .filter(checkpoint -> new File(checkpoint, "_metadata").exists())
        .mapToLong(checkpoint -> Long.parseLong(checkpoint.getName().substring("chk-".length())))
        .max()
        .orElse(0);
  }

  private static int keyOf(long change, int rows) {
    return below(hash(change ^ Long.MIN_VALUE), rows);
  }

  private static TableResult insert(
      TableEnvironment env, String target, @Nullable String columns, Events events, long rows) {
    String input = GeneratedTable.create(env, "input", events, rows);
    return env.executeSql(
        columns == null
            ? "INSERT %s SELECT * FROM %s".formatted(target, input)
            : "INSERT %1$s (%2$s) SELECT %2$s FROM %3$s".formatted(target, columns, input));
  }

  private String table(Trial trial, TableEnvironment env, Path folder) {
    String name = "t";
    String options =
        "'connector' = 'delta', 'delta.enableChangeDataFeed' = 'true', 'table-path' = "
            + Lake.quote(folder);
    if (Lake.of(trial.contender()) == Lake.PAIMON) {
      env.executeSql(
          "CREATE CATALOG lake WITH ('type' = 'paimon', 'warehouse' = %s)"
              .formatted(Lake.quote(folder)));
      name = "lake.`default`.t";
      options =
          "'file.format' = 'parquet', 'file.compression' = 'snappy', 'changelog-producer' = 'lookup', 'deletion-vectors.enabled' = 'true', 'scan.infer-parallelism' = 'false', 'bucket' = '%d'"
              .formatted(CORES);
    }
    env.executeSql(
        "CREATE TABLE IF NOT EXISTS %s (%s, PRIMARY KEY (id) NOT ENFORCED) WITH (%s, 'sink.parallelism' = '%d', %s)"
            .formatted(
                name,
                Objects.requireNonNullElse(kind.columns(), new Events().columns()),
                options,
                CORES,
                kind.options()));
    return name;
  }

  private long quantities(int rows, long changes) {
    int[] quantities = new int[rows];
    Arrays.setAll(quantities, Events::quantity);
    for (long change = 0; change < changes; change++) {
      int key = keyOf(change, rows);
      quantities[key] =
          Events.quantity(rows + change) + (kind.name().equals("sum") ? quantities[key] : 0);
    }
    return Arrays.stream(quantities).asLongStream().sum();
  }
}
