package dev.flinkdelta.catalogs.internal.glue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.metastore.Metastore;
import dev.flinkdelta.core.internal.metastore.Metastores;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The replies of Glue that moto never gives, from a server that follows a script. */
class GlueRepliesTest {
  private static final String TOKEN = "dummy-session-token";
  private static final ObjectName NAME = new ObjectName("db", "t");

  private final Queue<Map.Entry<Integer, String>> script = new ConcurrentLinkedQueue<>();
  private final List<JsonNode> requests = new CopyOnWriteArrayList<>();
  private final Map<String, String> options = new HashMap<>();
  private HttpServer server;
  private Metastore metastore;

  @BeforeEach
  void open() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::answer);
    server.start();
    options.put("catalog-type", "glue");
    options.put("region", "eu-west-1");
    options.put("catalog-id", "123456789012");
    options.put("uri", "http://127.0.0.1:" + server.getAddress().getPort());
    options.put("fs.s3a.access.key", "dummy");
    options.put("fs.s3a.secret.key", "dummy-secret");
    options.put("fs.s3a.session.token", TOKEN);
    metastore = Metastores.open(options);
  }

  @AfterEach
  void close() {
    metastore.close();
    server.stop(0);
  }

  @Test
  void everyPageIsReadThroughThrottlingAndServerErrors() {
    reply(200, "{'TableList': [{'Name': 'a'}], 'NextToken': 'second'}");
    reply(400, "{'__type': 'ThrottlingException', 'message': 'Rate exceeded'}");
    reply(200, "{'TableList': [], 'NextToken': 'third'}");
    reply(500, "{'__type': 'InternalServiceException'}");
    reply(200, "{'TableList': [{'Name': 'b'}]}");
    assertThat(metastore.names("db")).containsExactly("a", "b");
    assertThat(sent("NextToken")).containsExactly("", "second", "second", "third", "third");

    reply(200, "{'DatabaseList': [{'Name': 'x'}], 'NextToken': 'more'}");
    reply(200, "{'DatabaseList': [{'Name': 'y'}]}");
    assertThat(metastore.databases()).containsExactly("x", "y");
    assertThat(sent("CatalogId")).containsOnly("123456789012");
  }

  @Test
  void aTableThatChangedMeanwhileIsReadAgain() {
    reply(200, "{'Table': {'Name': 't', 'VersionId': '1'}}");
    reply(400, "{'__type': 'ConcurrentModificationException'}");
    reply(200, "{'Table': {'Name': 't', 'VersionId': '2', 'Parameters': {'theirs': 'new'}}}");
    reply(200, "{}");
    metastore.replace(NAME, new Entry.Declared(Map.of("connector", "datagen")));
    assertThat(sent("VersionId")).containsExactly("", "1", "", "2");
    assertThat(requests.get(3).at("/TableInput/Parameters/theirs").asText()).isEqualTo("new");
  }

  @Test
  void noSecretReachesAnErrorOrAHandlesText() {
    reply(
        400,
        "{'__type': 'InvalidSignatureException', 'message': 'No match.\\nx-amz-security-token:%s'}"
            .formatted(TOKEN));
    assertThatThrownBy(() -> metastore.find(NAME))
        .hasMessageContainingAll("db.t", "InvalidSignatureException", "No match.")
        .hasMessageNotContaining(TOKEN)
        .hasNoCause();
    assertThat(metastore.declaredTable(NAME, TableRef.of("/t")).backend().toString())
        .doesNotContain("dummy");
    options.put("uri", "http://me:dummy-password@127.0.0.1:" + server.getAddress().getPort());
    assertThatThrownBy(() -> Metastores.open(options))
        .hasMessageContaining("'uri'")
        .hasMessageNotContaining("dummy");
  }

  private void reply(int status, String json) {
    script.add(Map.entry(status, json.replace('\'', '"')));
  }

  private List<String> sent(String field) {
    return requests.stream().map(request -> request.path(field).asText()).toList();
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      requests.add(Json.MAPPER.readTree(exchange.getRequestBody().readAllBytes()));
      Map.Entry<Integer, String> reply = script.remove();
      byte[] body = reply.getValue().getBytes(StandardCharsets.UTF_8);
      exchange.sendResponseHeaders(reply.getKey(), body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
