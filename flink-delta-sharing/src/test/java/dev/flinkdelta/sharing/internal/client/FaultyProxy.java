package dev.flinkdelta.sharing.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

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
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;

/** Stands on loopback between a recipient and a real server, and alters what passes. */
final class FaultyProxy implements AutoCloseable {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final Set<String> OWN_HEADERS =
      Set.of("host", "connection", "content-length", "transfer-encoding", "date");

  /** A request or an answer, which a fault may change. */
  static final class Message {
    final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    String target = "";
    int status;
    byte[] body = {};

    /** The connection is closed, or with {@code stalls} left silent, before the last byte. */
    boolean cut;

    boolean stalls;

    Message(Map<String, List<String>> received) {
      received.forEach(
          (name, values) -> {
            if (!OWN_HEADERS.contains(name.toLowerCase(Locale.ROOT))) {
              headers.put(name, values.get(0));
            }
          });
    }

    boolean isForFile() {
      return !target.contains("/shares");
    }

    boolean isQuery() {
      return target.endsWith("/query");
    }

    String text() {
      return new String(body, UTF_8);
    }

    void text(String text) {
      body = text.getBytes(UTF_8);
    }
  }

  /** Every request, as it went on to the server and with the status that the server gave it. */
  final List<Message> requests = new CopyOnWriteArrayList<>();

  volatile Consumer<Message> onRequest = request -> {};
  volatile Consumer<Message> onAnswer = answer -> {};

  /** Whether a request waits until the one before it has its answer, with its fault applied. */
  volatile boolean oneAtATime;

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;
  private final String upstream;

  FaultyProxy(URI endpoint) throws IOException {
    // Or each small answer waits for a delayed acknowledgement.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    upstream = "http://" + endpoint.getAuthority();
    server = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
    server.setExecutor(threads);
    server.createContext(
        "/",
        exchange -> {
          if (oneAtATime) {
            synchronized (this) {
              forward(exchange);
            }
          } else {
            forward(exchange);
          }
        });
    server.start();
  }

  String address() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** Applies a fault to the next answers that match, and returns how many are still to come. */
  AtomicInteger spoil(int times, Function<Message, Boolean> matches, Consumer<Message> fault) {
    AtomicInteger left = new AtomicInteger(times);
    onAnswer =
        answer -> {
          if (matches.apply(answer) && left.getAndUpdate(n -> Math.max(0, n - 1)) > 0) {
            fault.accept(answer);
          }
        };
    return left;
  }

  List<String> queries() {
    return requests.stream().filter(Message::isQuery).map(Message::text).toList();
  }

  List<Integer> fileStatuses() {
    return requests.stream().filter(Message::isForFile).map(request -> request.status).toList();
  }

  private void forward(HttpExchange exchange) throws IOException {
    Message request = new Message(exchange.getRequestHeaders());
    request.target = exchange.getRequestURI().toString();
    request.body = exchange.getRequestBody().readAllBytes();
    onRequest.accept(request);
    HttpRequest.Builder onward =
        HttpRequest.newBuilder(URI.create(upstream + request.target))
            .method(
                exchange.getRequestMethod(), HttpRequest.BodyPublishers.ofByteArray(request.body));
    request.headers.forEach(onward::header);
    HttpResponse<byte[]> response;
    try {
      response = CLIENT.send(onward.build(), HttpResponse.BodyHandlers.ofByteArray());
    } catch (InterruptedException e) {
      throw Http.interrupted();
    }
    request.status = response.statusCode();
    requests.add(request);
    Message answer = new Message(response.headers().map());
    answer.target = request.target;
    answer.status = response.statusCode();
    answer.body = response.body();
    if (!answer.isForFile()) {
      answer.text(answer.text().replace(upstream, address()));
    }
    onAnswer.accept(answer);
    answer.headers.forEach(exchange.getResponseHeaders()::add);
    exchange.sendResponseHeaders(answer.status, answer.body.length == 0 ? -1 : answer.body.length);
    boolean whole = !answer.cut && !answer.stalls;
    exchange.getResponseBody().write(answer.body, 0, answer.body.length - (whole ? 0 : 1));
    if (!whole) {
      exchange.getResponseBody().flush();
    }
    if (answer.cut) {
      throw new IOException("The server drops the connection of a handler that fails.");
    } else if (whole) {
      exchange.close();
    }
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
