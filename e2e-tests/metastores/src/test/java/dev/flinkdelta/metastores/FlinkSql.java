package dev.flinkdelta.metastores;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;

/** A session of Flink's own client, in one database of a Delta catalog. */
final class FlinkSql {
  final TableEnvironment env;

  FlinkSql(Map<String, String> catalog, String database) {
    this(catalog, database, false);
  }

  /** A streaming session takes checkpoints, and does not wait for its jobs. */
  FlinkSql(Map<String, String> catalog, String database, boolean streaming) {
    env =
        TableEnvironment.create(
            streaming ? EnvironmentSettings.inStreamingMode() : EnvironmentSettings.inBatchMode());
    env.getConfig()
        .set("parallelism.default", "1")
        .set("restart-strategy.type", "none")
        .set("rest.bind-address", "127.0.0.1")
        .set("table.dml-sync", String.valueOf(!streaming));
    if (streaming) {
      env.getConfig().set("execution.checkpointing.interval", "200 ms");
    }
    String options =
        catalog.entrySet().stream()
            .map(option -> ", '%s' = '%s'".formatted(option.getKey(), option.getValue()))
            .collect(Collectors.joining());
    run("CREATE CATALOG lake WITH ('type' = 'delta'" + options + ")", "USE lake." + database);
  }

  void run(String... statements) {
    for (String statement : statements) {
      env.executeSql(statement);
    }
  }

  List<String> rows(String query) {
    List<String> rows = new ArrayList<>();
    env.executeSql(query).collect().forEachRemaining(row -> rows.add(row.toString()));
    return rows;
  }
}
