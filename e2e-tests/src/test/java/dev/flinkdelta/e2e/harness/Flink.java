package dev.flinkdelta.e2e.harness;

import dev.flinkdelta.format.internal.json.JsonRows;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.table.DeltaSql;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;

/**
 * A Flink SQL session in UTC, in a Delta catalog of its own. Rows come back as the JSON lines that
 * {@link Spark} gives too.
 */
public final class Flink {
  private final TableEnvironment env;

  private Flink(EnvironmentSettings settings) {
    TestCluster.install();
    env = TableEnvironment.create(settings);
    set("table.local-time-zone", "UTC").set("parallelism.default", "2");
    set("restart-strategy.type", "none").set("table.dml-sync", "true");
    Path warehouse = Path.of("target", "warehouses", UUID.randomUUID().toString()).toAbsolutePath();
    start("CREATE CATALOG scratch WITH ('type' = 'delta', 'warehouse' = '" + warehouse + "')");
    env.useCatalog("scratch");
  }

  public static Flink batch() {
    return new Flink(EnvironmentSettings.inBatchMode());
  }

  public static Flink streaming() {
    return new Flink(EnvironmentSettings.inStreamingMode())
        .set("execution.checkpointing.interval", "50 ms");
  }

  public TableEnvironment env() {
    return env;
  }

  public Flink set(String key, String value) {
    env.getConfig().set(key, value);
    return this;
  }

  /** Runs each statement to its end, and returns the rows of the last. */
  public List<String> sql(String... statements) {
    List<String> rows = new ArrayList<>();
    for (String statement : statements) {
      rows.clear();
      start(statement).collect().forEachRemaining(row -> rows.add(JsonRows.format(row)));
    }
    return rows;
  }

  public List<String> read(Path table) {
    return sql("SELECT * FROM " + Spark.name(table));
  }

  /** Starts a query without waiting for its rows. */
  public TableResult start(String statement) {
    return DeltaSql.execute(env, statement);
  }
}
