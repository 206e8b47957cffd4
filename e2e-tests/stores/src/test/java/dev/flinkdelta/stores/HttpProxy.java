package dev.flinkdelta.stores;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;

/** Stands before a store on loopback, to list the requests and to spoil replies. */
final class HttpProxy implements AutoCloseable {
  /** The status that stands for a connection cut before any reply. */
  static final int CUT = -1;

  private static final Set<String> HOP_BY_HOP =
      Set.of("connection", "content-length", "expect", "transfer-encoding", "upgrade");

  final List<String> requests = new CopyOnWriteArrayList<>();

  /** Given "METHOD /path", returns a status to refuse it with, or 0 to pass it on. */
  volatile Function<String, Integer> before = request -> 0;

  /** Given a request and the store's status, returns the status that the client sees. */
  volatile BiFunction<String, Integer, Integer> after = (request, status) -> status;

  /** Given the Authorization header, tells whether to answer as S3 does to an expired session. */
  volatile Predicate<String> refusesSigner = signer -> false;

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  private final int target;

  HttpProxy(int target) throws IOException {
    this.target = target;
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            relay(exchange);
          } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
          }
        });
    server.setExecutor(threads);
    server.start();
  }

  int port() {
    return server.getAddress().getPort();
  }

  private void relay(HttpExchange exchange) throws IOException, InterruptedException {
    String request = exchange.getRequestMethod() + " " + exchange.getRequestURI();
    byte[] sent = exchange.getRequestBody().readAllBytes();
    requests.add(request);
    String signer = String.valueOf(exchange.getRequestHeaders().getFirst("Authorization"));
    int refusal = refusesSigner.test(signer) ? 400 : before.apply(request);
    if (refusal != 0) {
      exchange.sendResponseHeaders(refusal, -1);
      return;
    }
    HttpRequest.Builder forward =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + target + exchange.getRequestURI()))
            .method(exchange.getRequestMethod(), HttpRequest.BodyPublishers.ofByteArray(sent));
    exchange
        .getRequestHeaders()
        .forEach(
            (name, values) -> {
              if (!HOP_BY_HOP.contains(name.toLowerCase(Locale.ROOT))) {
                forward.header(name, values.get(0));
              }
            });
    HttpResponse<byte[]> reply =
        client.send(forward.build(), HttpResponse.BodyHandlers.ofByteArray());
    int status = after.apply(request, reply.statusCode());
    if (status == CUT) {
      throw new IOException("cut");
    }
    byte[] body = status == reply.statusCode() ? reply.body() : new byte[0];
    exchange.getResponseHeaders().putAll(reply.headers().map());
    exchange.getResponseHeaders().remove("Transfer-Encoding");
    exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
    exchange.getResponseBody().write(body);
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
