package dev.flinkdelta.stores;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.flinkdelta.core.internal.json.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An OAuth token endpoint on loopback that knows one client. */
public final class TokenIssuer implements AutoCloseable {
  private static final String SECRET = "s3cret";

  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

  public TokenIssuer() throws IOException {
    server.createContext("/", TokenIssuer::answer);
    server.start();
  }

  /** Returns the {@code fs.*} options with which that client signs in to Azure. */
  public Map<String, String> credentials() {
    return Map.of(
        "fs.azure.account.auth.type",
        "OAuth",
        "fs.azure.account.oauth.provider.type",
        "org.apache.hadoop.fs.azurebfs.oauth2.ClientCredsTokenProvider",
        "fs.azure.account.oauth2.client.endpoint",
        "http://127.0.0.1:" + server.getAddress().getPort() + "/token",
        "fs.azure.account.oauth2.client.id",
        "flink",
        "fs.azure.account.oauth2.client.secret",
        SECRET);
  }

  private static void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String form = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      byte[] reply =
          Json.write(Json.object().put("access_token", token()).put("expires_in", 3600))
              .getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.sendResponseHeaders(
          form.contains("client_secret=" + SECRET) ? 200 : 401, reply.length);
      exchange.getResponseBody().write(reply);
    }
  }

  /** Azurite checks a token's claims, and not its signature. */
  private static String token() {
    long now = Instant.now().getEpochSecond();
    ObjectNode claims =
        Json.object()
            .put("aud", "https://storage.azure.com")
            .put("iss", "https://sts.windows.net/tenant/")
            .put("iat", now - 60)
            .put("nbf", now - 60)
            .put("exp", now + 3600);
    return Stream.of("{\"alg\":\"HS256\",\"typ\":\"JWT\"}", Json.write(claims), "unsigned")
        .map(part -> Base64.getUrlEncoder().withoutPadding().encodeToString(part.getBytes(UTF_8)))
        .collect(Collectors.joining("."));
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
