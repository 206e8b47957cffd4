package dev.flinkdelta.e2e.cluster.harness;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.e2e.servers.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Flink's SQL gateway, through its REST interface. */
final class SqlGateway implements SqlEndpoint {
  private final Server server;
  private final Rest rest;

  SqlGateway(Flink flink, Path folder, int port) throws IOException, InterruptedException {
    server =
        Server.start(flink.program(folder, "gateway", "org.apache.flink.table.gateway.SqlGateway"));
    rest = new Rest(port);
  }

  @Override
  public Connection open() throws IOException, InterruptedException {
    server.awaitPort(rest.port());
    JsonNode opened = rest.send("POST", "/v2/sessions", Map.of());
    String session = "/v2/sessions/" + opened.get("sessionHandle").asText();
    return (statement, settings) -> run(session, statement, settings);
  }

  private List<String> run(String session, String statement, Map<String, String> settings)
      throws IOException, InterruptedException {
    JsonNode started =
        rest.send(
            "POST",
            session + "/statements",
            Map.of("statement", statement, "executionConfig", settings));
    String operation = session + "/operations/" + started.get("operationHandle").asText();
    List<String> rows = new ArrayList<>();
    JsonNode page = rest.get(operation + "/result/0");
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
        rest.send("DELETE", operation + "/close", Map.of());
        return rows;
      } else if (data.isEmpty()) {
        Thread.sleep(25);
      }
      page = rest.get(page.get("nextResultUri").asText());
    }
  }

  @Override
  public void close() {
    server.close();
  }
}
