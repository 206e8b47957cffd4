package dev.flinkdelta.sharing.internal.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.internal.json.Json;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;

/** An answer of the server. */
record Reply(HttpResponse<byte[]> http) {
  int status() {
    return http.statusCode();
  }

  String header(String name) {
    return http.headers().firstValue(name).orElse(null);
  }

  String text() {
    return new String(http.body(), UTF_8);
  }

  long version() {
    assertThat(status()).as(text()).isEqualTo(200);
    return Long.parseLong(header("Delta-Table-Version"));
  }

  List<JsonNode> lines() {
    assertThat(status()).as(text()).isEqualTo(200);
    return text().lines().map(Json::parse).toList();
  }

  JsonNode json() {
    assertThat(header("Content-Type")).isEqualTo("application/json; charset=utf-8");
    assertThat(lines()).hasSize(1);
    return lines().get(0);
  }

  /** Returns each line's only field name. */
  List<String> kinds() {
    assertThat(header("Content-Type")).as(text()).isEqualTo("application/x-ndjson; charset=utf-8");
    assertThat(lines()).allMatch(line -> line.size() == 1);
    return lines().stream().map(line -> line.fieldNames().next()).toList();
  }

  List<JsonNode> all(String kind) {
    return lines().stream().filter(line -> line.has(kind)).map(line -> line.get(kind)).toList();
  }

  JsonNode first(String kind) {
    return all(kind).get(0);
  }

  List<String> each(String kind, String pointer) {
    return all(kind).stream().map(body -> body.at(pointer).asText()).toList();
  }

  /**
   * Checks that this is an error in the protocol's form and nothing else, and returns its message.
   */
  String refused(int status, String code) {
    assertThat(status()).as(text()).isEqualTo(status);
    assertThat(header("Content-Type")).startsWith("application/json");
    assertThat(text().lines()).hasSize(1);
    JsonNode error = Json.parse(text());
    assertThat(error.properties())
        .extracting(Map.Entry::getKey)
        .containsExactly("errorCode", "message");
    assertThat(error.get("errorCode").asText()).as(text()).isEqualTo(code);
    return error.get("message").asText();
  }

  String invalid() {
    return refused(400, "INVALID_PARAMETER_VALUE");
  }
}
