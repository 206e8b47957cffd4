package dev.flinkdelta.e2e.harness;

import dev.flinkdelta.format.internal.json.JsonRows;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;

/** A Flink SQL session in UTC. Rows come back as the JSON lines that {@link Spark} gives too. */
public final class Flink {
  private final TableEnvironment env;

  private Flink(EnvironmentSettings settings) {
    env = TableEnvironment.create(settings);
    set("table.local-time-zone", "UTC").set("parallelism.default", "2");
    set("restart-strategy.type", "none").set("table.dml-sync", "true");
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

  /** Starts a query without waiting for its rows. */
  public TableResult start(String statement) {
    return env.executeSql(statement);
  }
}
