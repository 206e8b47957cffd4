package dev.flinkdelta.e2e.cluster.harness;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A session in Flink's SQL gateway. It starts in batch mode, and waits for each job. */
public final class Session {
  private final Rest gateway;
  private final Rest jobManager;
  private final String path;
  private final Map<String, String> settings = new HashMap<>();

  Session(Rest gateway, Rest jobManager) throws IOException, InterruptedException {
    this.gateway = gateway;
    this.jobManager = jobManager;
    Map<String, String> defaults =
        Map.of("execution.runtime-mode", "batch", "table.dml-sync", "true");
    JsonNode opened = gateway.send("POST", "/v2/sessions", Map.of("properties", defaults));
    path = "/v2/sessions/" + opened.get("sessionHandle").asText();
  }

  /** Returns options as the inside of a WITH clause, each after a comma. */
  public static String with(Map<String, String> options) {
    return options.entrySet().stream()
        .map(option -> ", '" + option.getKey() + "' = '" + option.getValue() + "'")
        .collect(Collectors.joining());
  }

  /** Makes a Delta catalog the current one. */
  public Session inWarehouse(Object warehouse, Map<String, String> options)
      throws IOException, InterruptedException {
    sql(
        "CREATE CATALOG lake WITH ('type' = 'delta', 'warehouse' = '%s'%s)"
            .formatted(warehouse, with(options)),
        "USE CATALOG lake");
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
      try {
        rows = run(statement);
      } catch (IOException e) {
        throw new IOException(statement + "\n" + e.getMessage(), e.getCause());
      }
    }
    return rows;
  }

  private List<String> run(String statement) throws IOException, InterruptedException {
    JsonNode started =
        gateway.send(
            "POST",
            path + "/statements",
            Map.of("statement", statement, "executionConfig", settings));
    String operation = path + "/operations/" + started.get("operationHandle").asText();
    List<String> rows = new ArrayList<>();
    JsonNode page = gateway.get(operation + "/result/0");
    while (true) {
      JsonNode data = page.path("results").path("data");
      for (JsonNode row : data) {
        rows.add(
            row.get("fields")
                .valueStream()
                .map(field -> field.isValueNode() ? field.asText() : field.toString())
                .collect(Collectors.joining(",")));
      }
      if (page.get("resultType").asText().equals("EOS")) {
        gateway.send("DELETE", operation + "/close", Map.of());
        return rows;
      } else if (data.isEmpty()) {
        Thread.sleep(25);
      }
      page = gateway.get(page.get("nextResultUri").asText());
    }
  }
}
