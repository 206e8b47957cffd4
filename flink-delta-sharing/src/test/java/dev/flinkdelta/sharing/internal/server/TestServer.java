package dev.flinkdelta.sharing.internal.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.internal.json.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A server on a free port with a clock that tests can move, and a client of the plainest kind. */
final class TestServer implements AutoCloseable {
  static final String TOKEN = "the-config-token";
  static final String CAPABILITIES = "delta-sharing-capabilities";
  static final String DELTA = "responseformat=delta;readerfeatures=deletionvectors,columnmapping";
  static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  final Path config;
  final SharingServer server;
  volatile Duration ahead = Duration.ZERO;

  /** Serves tables as the share {@code s} and the schema {@code d}, given in YAML's flow style. */
  static TestServer of(Path folder, String... tables) {
    return new TestServer(folder, share(tables));
  }

  static String share(String... tables) {
    return "shares: [{name: s, schemas: [{name: d, tables: [{"
        + String.join("}, {", tables)
        + "}]}]}]\n";
  }

  TestServer(Path folder, String yaml) {
    config = folder.resolve("server.yaml");
    try {
      Files.writeString(
          config,
          "host: 127.0.0.1\nport: 0\nauditLog: audit.jsonl\nauthorization: {bearerToken: "
              + TOKEN
              + "}\n"
              + yaml);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server =
        SharingServer.start(
            config,
            new Clock() {
              @Override
              public Instant instant() {
                return Instant.now().plus(ahead);
              }

              @Override
              public ZoneId getZone() {
                return ZoneOffset.UTC;
              }

              @Override
              public Clock withZone(ZoneId zone) {
                throw new UnsupportedOperationException();
              }
            });
  }

  static String table(String name) {
    return "/shares/s/schemas/d/tables/" + name;
  }

  Reply get(String path, String... headers) {
    return call("GET", path, null, headers);
  }

  /** Posts a query, written with single quotes for double ones. */
  Reply query(String table, String body, String... headers) {
    return call("POST", table(table) + "/query", body.replace('\'', '"'), headers);
  }

  Reply call(String method, String path, String body, String... headers) {
    List<String> all = new ArrayList<>(List.of("Authorization", "Bearer " + TOKEN));
    all.addAll(List.of(headers));
    return send(method, server.endpoint() + path, body, all.toArray(String[]::new));
  }

  /** Sends a request with no other headers than these. A later header replaces an earlier one. */
  static Reply send(String method, String url, String body, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url))
            .method(
                method,
                body == null
                    ? HttpRequest.BodyPublishers.noBody()
                    : HttpRequest.BodyPublishers.ofString(body));
    for (int i = 0; i < headers.length; i += 2) {
      request.setHeader(headers[i], headers[i + 1]);
    }
    try {
      return new Reply(HTTP.send(request.build(), HttpResponse.BodyHandlers.ofByteArray()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Sends bytes that no HTTP client would, and returns all of the answer. */
  String raw(String request) throws IOException {
    try (Socket socket = new Socket("127.0.0.1", server.endpoint().getPort())) {
      socket.getOutputStream().write(request.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  /** Returns the audit line that has some text, which is written just after its answer. */
  JsonNode audited(String text) throws IOException, InterruptedException {
    while (true) {
      Optional<String> line =
          audit().lines().filter(each -> each.contains(text) && each.endsWith("}")).findFirst();
      if (line.isPresent()) {
        return Json.parse(line.get());
      }
      Thread.sleep(5);
    }
  }

  String audit() throws IOException {
    return Files.readString(config.resolveSibling("audit.jsonl"));
  }

  @Override
  public void close() {
    server.close();
  }
}
