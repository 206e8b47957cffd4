package dev.flinkdelta.e2e.cluster.harness;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.Map;

/** A JSON service on a loopback port. */
record Rest(int port) {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  JsonNode get(String path) throws IOException, InterruptedException {
    return send(request(path));
  }

  JsonNode send(String method, String path, Map<String, ?> body)
      throws IOException, InterruptedException {
    return send(
        request(path).method(method, BodyPublishers.ofString(JSON.writeValueAsString(body))));
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
        .timeout(Duration.ofMinutes(2));
  }

  private static JsonNode send(HttpRequest.Builder request)
      throws IOException, InterruptedException {
    HttpResponse<String> reply = HTTP.send(request.build(), BodyHandlers.ofString());
    JsonNode body = JSON.readTree(reply.body());
    if (reply.statusCode() >= 300) {
      StringBuilder errors = new StringBuilder();
      body.path("errors").forEach(error -> errors.append(error.asText()).append('\n'));
      throw new IOException(causes(errors.toString()));
    }
    return body;
  }

  /** Cuts a stack trace down to its messages and the frames in the connector. */
  static String causes(String trace) {
    return trace.replaceAll("(?m)^\\t(at (?!dev\\.flinkdelta\\.(?!shaded))|\\.\\.\\.).*\\n", "");
  }
}
