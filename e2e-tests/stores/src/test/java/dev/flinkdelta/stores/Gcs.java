package dev.flinkdelta.stores;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.stores.GcsBucket.Reply;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.zip.GZIPInputStream;

/** A stand-in for Google Cloud Storage on loopback, written from its JSON API's specification. */
public final class Gcs implements Store {
  static final String TOKEN = "ya29.of-the-test";

  private static final String BUCKET_PATH = "/storage/v1/b/" + GcsBucket.NAME;

  final List<String> requests = new CopyOnWriteArrayList<>();

  /** Given "METHOD /path?query", returns a status to refuse it with, or 0 to serve it. */
  volatile Function<String, Integer> before = request -> 0;

  /** Given a served request and its status, returns the status that the client sees. */
  volatile BiFunction<String, Integer, Integer> after = (request, status) -> status;

  volatile Predicate<String> acceptsToken = TOKEN::equals;
  volatile int longestPage = 1000;

  private final GcsBucket bucket = new GcsBucket();
  private final GcsUploads uploads = new GcsUploads(bucket);
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

  public Gcs() throws IOException {
    server.createContext("/", this::answer);
    server.setExecutor(threads);
    server.start();
  }

  /** Returns Google's shaded connector, as a user would download it. */
  public static Path connector() {
    return Arrays.stream(System.getProperty("java.class.path").split(":"))
        .filter(jar -> jar.matches(".*/gcs-connector-[^/]*-shaded\\.jar"))
        .map(Path::of)
        .findFirst()
        .orElseThrow();
  }

  @Override
  public String root() {
    return "gs://" + GcsBucket.NAME;
  }

  @Override
  public Map<String, String> options() {
    Map<String, String> options = anonymousOptions();
    options.put("fs.gs.auth.access.token", TOKEN);
    return options;
  }

  /** Without the address and the type, the connector would ask Google and the metadata service. */
  Map<String, String> anonymousOptions() {
    return new HashMap<>(
        Map.of(
            "fs.gs.storage.root.url", origin() + "/",
            "fs.gs.auth.type", "UNAUTHENTICATED",
            // The stand-in has neither gRPC nor batches.
            "fs.gs.client.type", "HTTP_API_CLIENT",
            "fs.gs.max.requests.per.batch", "1"));
  }

  private String origin() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      Headers headers = exchange.getRequestHeaders();
      InputStream in = exchange.getRequestBody();
      boolean gzipped = "gzip".equals(headers.getFirst("Content-Encoding"));
      byte[] body = (gzipped ? new GZIPInputStream(in) : in).readAllBytes();
      String request = exchange.getRequestMethod() + " " + exchange.getRequestURI();
      requests.add(request);
      String token = String.valueOf(headers.getFirst("Authorization")).replace("Bearer ", "");
      int refusal = acceptsToken.test(token) ? before.apply(request) : 401;
      Reply reply = refusal == 0 ? serve(exchange, body) : Reply.error(refusal);
      int status = after.apply(request, reply.status());
      if (status == HttpProxy.CUT) {
        throw new IOException("cut");
      } else if (status != reply.status()) {
        reply = Reply.error(status);
      }
      reply.headers().forEach(exchange.getResponseHeaders()::set);
      // On a connection that is kept, each reply would wait 40 ms for an acknowledgement.
      exchange.getResponseHeaders().set("Connection", "close");
      exchange.sendResponseHeaders(status, reply.body().length == 0 ? -1 : reply.body().length);
      exchange.getResponseBody().write(reply.body());
    }
  }

  private Reply serve(HttpExchange exchange, byte[] body) {
    Headers headers = exchange.getRequestHeaders();
    Map<String, String> query = new HashMap<>();
    for (String pair : String.valueOf(exchange.getRequestURI().getRawQuery()).split("&")) {
      String[] parts = pair.split("=", 2);
      query.put(parts[0], parts.length == 1 ? "" : URLDecoder.decode(parts[1], UTF_8));
    }
    String path = exchange.getRequestURI().getRawPath().replaceFirst("^/download", "");
    if (query.containsKey("upload_id")) {
      return uploads.resume(query.get("upload_id"), headers.getFirst("Content-Range"), body);
    } else if (path.equals("/upload" + BUCKET_PATH + "/o")) {
      return "resumable".equals(query.get("uploadType"))
          ? uploads.start(origin() + exchange.getRequestURI(), query)
          : uploads.multipart(query, body);
    } else if (path.equals(BUCKET_PATH) || path.equals(BUCKET_PATH + "/storageLayout")) {
      return Reply.of(
          200,
          Json.object()
              .put("name", GcsBucket.NAME)
              .put("timeCreated", "2020-01-01T00:00:00Z")
              .put("updated", "2020-01-01T00:00:00Z"));
    } else if (path.equals(BUCKET_PATH + "/o")) {
      return bucket.list(query, longestPage);
    } else if (!path.startsWith(BUCKET_PATH + "/o/")) {
      return Reply.error(404);
    }
    List<String> names =
        Arrays.stream(path.substring((BUCKET_PATH + "/o/").length()).split("/moveTo/o/"))
            .map(name -> URLDecoder.decode(name.replace("+", "%2B"), UTF_8))
            .toList();
    return switch (exchange.getRequestMethod()) {
      case "GET" -> bucket.get(names.get(0), query, headers.getFirst("Range"));
      case "DELETE" -> bucket.delete(names.get(0), query);
      default ->
          names.size() == 2 ? bucket.move(names.get(0), names.get(1), query) : Reply.error(400);
    };
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
