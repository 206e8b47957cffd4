package dev.flinkdelta.e2e.cluster.harness;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A session of Flink SQL. It starts in batch mode, and waits for each job. */
public final class Session {
  static final String CATALOG = "lake";
  private static final Pattern SET = Pattern.compile("SET '(.*)' = '(.*)'");

  private final SqlEndpoint.Connection connection;
  private final Rest jobManager;
  private final Map<String, String> settings =
      new HashMap<>(Map.of("execution.runtime-mode", "batch", "table.dml-sync", "true"));

  Session(SqlEndpoint.Connection connection, Rest jobManager) {
    this.connection = connection;
    this.jobManager = jobManager;
  }

  /** Returns options as the inside of a WITH clause, each after a comma. */
  public static String with(Map<String, String> options) {
    return options.entrySet().stream()
        .map(option -> ", '" + option.getKey() + "' = '" + option.getValue() + "'")
        .collect(Collectors.joining());
  }

  public Session addJar(Path jar) throws IOException, InterruptedException {
    sql("ADD JAR '" + jar + "'");
    return this;
  }

  /** Makes a Delta catalog the current one. */
  public Session inWarehouse(Object warehouse, Map<String, String> options)
      throws IOException, InterruptedException {
    sql(
        "CREATE CATALOG %s WITH ('type' = 'delta', 'warehouse' = '%s'%s)"
            .formatted(CATALOG, warehouse, with(options)),
        "USE CATALOG " + CATALOG);
    return this;
  }

  public Session set(String key, Object value) {
    settings.put(key, value.toString());
    return this;
  }

  public Session streaming(String checkpointInterval) {
    return set("execution.runtime-mode", "streaming")
        .set("execution.checkpointing.interval", checkpointInterval);
  }

  /** Starts a job without waiting for it. */
  public Job submit(String statement) throws IOException, InterruptedException {
    set("table.dml-sync", false);
    Job job = new Job(jobManager, sql(statement).get(0));
    set("table.dml-sync", true);
    return job;
  }

  /**
   * Runs each statement to its end, and returns the last one's rows, with commas between fields.
   */
  public List<String> sql(String... statements) throws IOException, InterruptedException {
    List<String> rows = List.of();
    for (String statement : statements) {
      // Our settings go with each statement, and would win over those of a script.
      Matcher setting = SET.matcher(statement);
      if (setting.matches()) {
        set(setting.group(1), setting.group(2));
      }
      try {
        rows = connection.run(statement, settings);
      } catch (IOException e) {
        throw new IOException(statement + "\n" + e.getMessage(), e.getCause());
      }
    }
    return rows;
  }
}
