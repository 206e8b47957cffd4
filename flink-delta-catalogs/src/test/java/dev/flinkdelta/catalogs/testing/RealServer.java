package dev.flinkdelta.catalogs.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.storage.Location;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Passes requests on to a running Unity server, in which it creates a catalog of its own. */
final class RealServer implements Function<Request, Reply> {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final String api;

  RealServer(String api, String catalog, String storageRoot) {
    this.api = api;
    JsonNode body = Json.object().put("name", catalog).put("storage_root", storageRoot);
    Reply created = apply(new Request("POST", "/catalogs", Map.of(), body));
    assertThat(created.status()).as("%s", created).isEqualTo(200);
  }

  @Override
  public Reply apply(Request request) {
    String query =
        request.query().entrySet().stream()
            .map(entry -> entry.getKey() + "=" + URLEncoder.encode(entry.getValue(), UTF_8))
            .collect(Collectors.joining("&", "?", ""));
    String body = request.body().isMissingNode() ? "" : Json.write(request.body());
    HttpRequest http =
        HttpRequest.newBuilder(URI.create(api + Location.escape(request.path()) + query))
            .header("Content-Type", "application/json")
            .method(request.method(), HttpRequest.BodyPublishers.ofString(body))
            .build();
    HttpResponse<String> reply = HTTP.sendAsync(http, HttpResponse.BodyHandlers.ofString()).join();
    return new Reply(
        reply.statusCode(),
        reply.body().startsWith("{") ? Json.parse(reply.body()) : Json.object());
  }
}
