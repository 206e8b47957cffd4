package dev.flinkdelta.benchmarks.workloads;

import dev.flinkdelta.benchmarks.data.Events;
import dev.flinkdelta.benchmarks.data.GeneratedTable;
import dev.flinkdelta.benchmarks.harness.Trial;
import dev.flinkdelta.benchmarks.harness.Workload;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.functions.ScalarFunction;

/**
 * A lookup join on random keys, with a task on each core and the shuffle hint. Paimon loads a file
 * when a key first needs it, so the warm-up lasts until enough lookups have touched every file.
 */
final class Lookup implements Workload {
  private static final String COLUMNS =
      "id BIGINT, user_name STRING, country STRING, quantity INT, amount DECIMAL(12, 2)";
  private static final int TASKS = Runtime.getRuntime().availableProcessors();
  private static final long WARM_UP_LOOKUPS = 100 * Check.STEP;

  /** The best found for random keys. Its default cache, 256 MB a task, is more than the heap. */
  private static final String PAIMON_HINT =
      """
      /*+ OPTIONS('cache-page-size' = '2 kb', 'lookup.cache-max-memory-size' = '%d mb',
        'lookup.cache.high-priority-pool-ratio' = '0.6', 'lookup.cache-spill-compression' = 'none',
        'lookup.cache.bloom.filter.enabled' = 'false') */
      """
          .formatted(80 / TASKS);

  @Override
  public String name() {
    return "lookup";
  }

  @Override
  public String description() {
    return "5 M lookups of uniformly random keys in 50 M rows.";
  }

  @Override
  public List<String> contenders() {
    return Lake.names(Lake.DELTA, Lake.PAIMON);
  }

  @Override
  public int heapMegabytes() {
    return 512;
  }

  @Override
  public double warmUpScale() {
    return 0.02;
  }

  @Override
  public void run(Trial trial) throws Exception {
    Lake lake = Lake.of(trial.contender());
    long rows = trial.scaled(50_000_000);
    long lookups = trial.scaled(5_000_000);
    Path folder =
        trial.fixture("dimension-" + lake + "-" + rows, target -> load(lake, target, rows));

    TableEnvironment env = Jobs.streaming(trial);
    env.getConfig().set("parallelism.default", String.valueOf(TASKS));
    env.createTemporarySystemFunction("checked", Check.class);
    String table = declare(env, lake, folder);
    env.executeSql(
        """
        CREATE TEMPORARY TABLE facts (id BIGINT, seen AS PROCTIME()) WITH ('connector' = 'datagen',
          'number-of-rows' = '%d', 'rows-per-second' = '1000000000', 'fields.id.min' = '0', 'fields.id.max' = '%d')
        """
            .formatted(WARM_UP_LOOKUPS + lookups, rows - 1));
    env.executeSql(
        "CREATE TEMPORARY TABLE joined (" + COLUMNS + ") WITH ('connector' = 'blackhole')");
    String join =
        """
        INSERT INTO joined
        SELECT /*+ LOOKUP('table' = 'd', 'shuffle' = 'true') */ f.id, user_name, country, checked(f.id, quantity), amount
        FROM facts f JOIN %s %s FOR SYSTEM_TIME AS OF f.seen AS d ON f.id = d.id
        """
            .formatted(table, lake == Lake.PAIMON ? PAIMON_HINT : "");

    Check.ROWS.set(0);
    long began = System.nanoTime();
    // The rate is the headline, so it must be the first figure, but is known only afterwards.
    trial.report("lookups/s", 0);
    trial.measureTime(() -> env.executeSql(join).await());
    Trial.verify("the number of joined rows", Check.ROWS.get(), WARM_UP_LOOKUPS + lookups);
    trial.report("lookups/s", lookups * 1e9 / (Check.END.get() - Check.WARM.get()));
    trial.report("warm-up, ms", (Check.WARM.get() - began) / 1e6);
  }

  /** Paimon's table is fully compacted, with a bucket for each task: the best case for lookups. */
  private static String declare(TableEnvironment env, Lake lake, Path folder) {
    if (lake == Lake.DELTA) {
      return lake.table(env, folder, COLUMNS, Lake.Shape.UPSERTABLE);
    }
    env.executeSql(
        "CREATE CATALOG lake WITH ('type' = 'paimon', 'warehouse' = %s)"
            .formatted(Lake.quote(folder)));
    env.executeSql(
        """
        CREATE TABLE IF NOT EXISTS lake.`default`.t (%s, PRIMARY KEY (id) NOT ENFORCED) WITH (
          'bucket' = '%d', 'full-compaction.delta-commits' = '1', 'file.format' = 'parquet',
          'file.compression' = 'snappy', 'write-buffer-size' = '128 mb', 'write-buffer-spillable' = 'false')
        """
            .formatted(COLUMNS, TASKS));
    return "lake.`default`.t";
  }

  private static void load(Lake lake, Path folder, long rows) throws Exception {
    TableEnvironment env = Jobs.batch();
    env.executeSql(
            "INSERT INTO %s SELECT id, user_name, country, quantity, amount FROM %s"
                .formatted(
                    declare(env, lake, folder),
                    GeneratedTable.create(env, "input", new Events(), rows)))
        .await();
  }

  /** Verifies and counts the joined rows, and notes the time at the end of each phase. */
  public static final class Check extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    /** Tasks count in steps, so that they do not wait for each other. */
    private static final int STEP = 1000;

    private static final AtomicLong ROWS = new AtomicLong();
    private static final AtomicLong WARM = new AtomicLong();
    private static final AtomicLong END = new AtomicLong();

    private int uncounted;

    public Integer eval(Long id, Integer quantity) {
      Trial.verify("a quantity", quantity, Events.quantity(id));
      if (++uncounted == STEP) {
        uncounted = 0;
        if (ROWS.addAndGet(STEP) == WARM_UP_LOOKUPS) {
          WARM.set(System.nanoTime());
        }
        END.set(System.nanoTime());
      }
      return quantity;
    }

    @Override
    public void close() {
      ROWS.addAndGet(uncounted);
    }
  }
}
