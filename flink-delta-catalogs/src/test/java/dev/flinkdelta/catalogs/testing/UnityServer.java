package dev.flinkdelta.catalogs.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.storage.Location;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * A Unity Catalog on loopback, with one empty catalog. It demands a token, issues OAuth tokens, and
 * lets a test come between a request and its answer.
 *
 * <p>The answers are those of {@link StandIn}. With {@code -Dunity.uri=http://127.0.0.1:PORT}, they
 * are those of a real server that runs on this machine without authorization.
 */
public final class UnityServer implements AutoCloseable {
  public static final String TOKEN = "hush-token";
  public static final String CLIENT_SECRET = "hush-client-secret";
  private static final String API = "/api/2.1/unity-catalog";

  private final String catalog = "c" + UUID.randomUUID().toString().substring(0, 8);
  private final Function<Request, Reply> answers;
  private final HttpServer http;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<String> issued = ConcurrentHashMap.newKeySet();
  private volatile Interceptor interceptor = (request, server) -> server.get();

  /** Decides whether a request reaches the server, and what its sender hears. */
  public interface Interceptor {
    Reply around(Request request, Supplier<Reply> server) throws Exception;
  }

  public UnityServer(Path storageRoot) throws IOException {
    this(Location.of(storageRoot));
  }

  /** A real server has no access to a test's object store, so the stand-in serves those. */
  public UnityServer(Location storageRoot) throws IOException {
    String real = System.getProperty("unity.uri", "");
    answers =
        real.isEmpty() || !storageRoot.isLocal()
            ? new StandIn(catalog, storageRoot.toUri())
            : new RealServer(real + API, catalog, storageRoot.toUri());
    // Without this, each small answer waits 40 ms for the client's acknowledgement.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    http = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    http.createContext(API, exchange -> respond(exchange, serve(exchange)));
    http.createContext("/oauth", exchange -> respond(exchange, issueToken(exchange)));
    http.setExecutor(threads);
    http.start();
  }

  public String uri() {
    return "http://127.0.0.1:" + http.getAddress().getPort();
  }

  public String catalog() {
    return catalog;
  }

  /** Returns the options of a catalog that signs in with the token. They may be changed. */
  public Map<String, String> options() {
    return new TreeMap<>(
        Map.of("catalog-type", "unity", "uri", uri(), "catalog", catalog, "token", TOKEN));
  }

  public Map<String, String> oauthOptions() {
    Map<String, String> options = options();
    options.remove("token");
    options.put("oauth.uri", uri() + "/oauth");
    options.put("oauth.client-id", "flink");
    options.put("oauth.client-secret", CLIENT_SECRET);
    return options;
  }

  /** Returns the statement that makes this a Flink catalog. */
  public static String createCatalog(String name, Map<String, String> options) {
    return options.entrySet().stream()
        .map(option -> "'%s' = '%s'".formatted(option.getKey(), option.getValue()))
        .collect(
            Collectors.joining(", ", "CREATE CATALOG " + name + " WITH ('type' = 'delta', ", ")"));
  }

  /** Returns the fault by which a request takes effect, and its sender hears something else. */
  public static Interceptor landsButSays(Reply reply) {
    return (request, server) -> server.get().status() == 200 ? reply : Reply.LOST;
  }

  public void revokeOauthTokens() {
    issued.clear();
  }

  public void intercept(Interceptor around) {
    interceptor = around;
  }

  /** Applies each fault to one of the next commits, in order. */
  public Queue<Interceptor> onNextCommits(Interceptor... faults) {
    Queue<Interceptor> left = new ConcurrentLinkedQueue<>(List.of(faults));
    intercept(
        (request, server) -> {
          Interceptor fault = request.isCommit() ? left.poll() : null;
          return fault == null ? server.get() : fault.around(request, server);
        });
    return left;
  }

  /**
   * Makes each writer fail in the first step of publishing, which is to ask what is unpublished.
   */
  public void keepCommitsUnpublished() {
    AtomicBoolean justRatified = new AtomicBoolean();
    intercept(
        (request, server) ->
            justRatified.getAndSet(request.isCommit())
                ? Reply.error(403, "PermissionDeniedException", "Not now.")
                : server.get());
  }

  /** Asks the server as another client would, past the token and the interceptor. */
  public Reply send(String method, String path, JsonNode body) {
    return answers.apply(new Request(method, path, Map.of(), body));
  }

  /** Returns the path of a schema in the Delta API. */
  public String path(String schema) {
    return "/delta/v1/catalogs/" + catalog + "/schemas/" + schema;
  }

  /** Returns what the Delta API says of a table. */
  public JsonNode load(String schema, String table) {
    return send("GET", path(schema) + "/tables/" + table, Json.MAPPER.missingNode()).body();
  }

  private Reply serve(HttpExchange exchange) {
    String token =
        String.valueOf(exchange.getRequestHeaders().getFirst("Authorization"))
            .replace("Bearer ", "");
    if (!token.equals(TOKEN) && !issued.contains(token)) {
      // Some gateways quote what they refuse.
      return Reply.error(401, "NotAuthorizedException", "Unknown token " + token);
    }
    URI uri = exchange.getRequestURI();
    Map<String, String> query = new HashMap<>();
    for (String pair : requireNonNullElse(uri.getRawQuery(), "").split("&")) {
      String[] parts = pair.split("=", 2);
      if (parts.length == 2) {
        query.put(parts[0], URLDecoder.decode(parts[1], UTF_8));
      }
    }
    try {
      JsonNode body = Json.MAPPER.readTree(exchange.getRequestBody().readAllBytes());
      Request request =
          new Request(
              exchange.getRequestMethod(), uri.getPath().substring(API.length()), query, body);
      return interceptor.around(request, () -> answers.apply(request));
    } catch (Exception e) {
      return Reply.error(501, "NotImplementedException", "The test's server failed: " + e);
    }
  }

  private Reply issueToken(HttpExchange exchange) throws IOException {
    String basic = exchange.getRequestHeaders().getFirst("Authorization").replace("Basic ", "");
    String client = new String(Base64.getDecoder().decode(basic), UTF_8);
    String form = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    if (!client.equals("flink:" + CLIENT_SECRET)
        || !form.contains("grant_type=client_credentials")) {
      return new Reply(401, Json.object().put("error", "invalid_client " + client));
    }
    String token = "hush-" + UUID.randomUUID();
    issued.add(token);
    return Reply.ok(Json.object().put("access_token", token).put("expires_in", 3600));
  }

  private static void respond(HttpExchange exchange, Reply reply) throws IOException {
    try (exchange) {
      if (reply.status() == 204) {
        exchange.sendResponseHeaders(204, -1);
      } else if (!reply.equals(Reply.LOST)) {
        byte[] body = Json.write(reply.body()).getBytes(UTF_8);
        exchange.getResponseHeaders().add("Content-Type", "application/json");
        exchange.sendResponseHeaders(reply.status(), body.length);
        exchange.getResponseBody().write(body);
      }
    }
  }

  @Override
  public void close() {
    http.stop(0);
    threads.shutdownNow();
  }
}
