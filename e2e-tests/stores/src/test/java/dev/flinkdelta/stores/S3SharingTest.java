package dev.flinkdelta.stores;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.core.testing.Logs;
import dev.flinkdelta.sharing.internal.server.SharingServer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The sharing server's URLs, judged by a store that checks their signatures. */
class S3SharingTest {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final List<String> NAMES = List.of("plain", "p=a b/c+d", "p=%3A/ü~*'(x)&y=?#");

  private static Minio minio;

  @TempDir Path folder;

  @BeforeAll
  static void start(@TempDir Path data) throws Exception {
    minio = new Minio(data);
    fill(minio);
  }

  private static void fill(Store store) throws IOException {
    TableRef table = store.table("shared table");
    for (String name : NAMES) {
      table.storage().put(table.root().child(name), Storage.Content.of(name.getBytes(UTF_8)));
    }
    Logs.commit(
        Logs.create(table),
        NAMES.stream().map(name -> Logs.file(Location.escape(name), "a")).toArray(Action[]::new));
  }

  @AfterAll
  static void stop() {
    minio.close();
  }

  private SharingServer serve(String settings, Clock clock) throws IOException {
    return serve(minio, settings, clock);
  }

  private SharingServer serve(Store store, String settings, Clock clock) throws IOException {
    String yaml =
        """
        port: 0
        auditLog: audit.jsonl
        authorization: {bearerToken: token}
        storage: %s
        shares: [{name: s, schemas: [{name: d, tables: [{name: t, location: "%s/shared table"}]}]}]
        """
            .formatted(Json.object(store.options()), store.root());
    return SharingServer.start(
        Files.writeString(folder.resolve("server.yaml"), yaml + settings), clock);
  }

  private static List<String> urls(SharingServer server) {
    HttpResponse<String> answer =
        send(
            HttpRequest.newBuilder(
                    URI.create(server.endpoint() + "/shares/s/schemas/d/tables/t/query"))
                .header("Authorization", "Bearer token")
                .POST(HttpRequest.BodyPublishers.ofString("{}")));
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    assertThat(answer.body()).doesNotContain(Minio.SECRET_KEY, Gcs.TOKEN);
    return answer
        .body()
        .lines()
        .skip(2)
        .map(line -> Json.parse(line).at("/file/url").asText())
        .toList();
  }

  private static HttpResponse<String> get(String url) {
    return send(HttpRequest.newBuilder(URI.create(url)));
  }

  private static HttpResponse<String> send(HttpRequest.Builder request) {
    return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString(UTF_8)).join();
  }

  @Test
  void presignedUrlsReadTheirFileFromTheStoreAndNoOther() throws IOException {
    List<String> urls;
    try (SharingServer server = serve("", Clock.systemUTC())) {
      urls = urls(server);
    }
    assertThat(urls).allMatch(url -> url.startsWith("http://127.0.0.1:" + minio.port() + "/lake/"));
    assertThat(urls).map(url -> get(url).body()).containsExactlyInAnyOrderElementsOf(NAMES);
    String plain = urls.stream().filter(url -> url.contains("/plain?")).findFirst().orElseThrow();
    assertThat(send(HttpRequest.newBuilder(URI.create(plain)).header("Range", "bytes=1-3")).body())
        .isEqualTo("lai");
    assertThat(get(plain.replace("/plain?", "/_delta_log/00000000000000000000.json?")).statusCode())
        .isEqualTo(403);
    assertThat(get(plain.replace("Expires=3600", "Expires=9999")).statusCode()).isEqualTo(403);
  }

  @Test
  void theStoreRefusesAUrlPastItsTime() throws IOException {
    Clock earlier = Clock.offset(Clock.systemUTC(), Duration.ofMinutes(-2));
    try (SharingServer server = serve("preSignedUrlTimeoutSeconds: 60", earlier)) {
      HttpResponse<String> answer = get(urls(server).get(0));
      assertThat(answer.statusCode()).isEqualTo(403);
      assertThat(answer.body()).contains("expired");
    }
  }

  @Test
  void withoutPresigningTheServerRelaysTheFiles() throws IOException {
    try (SharingServer server = serve("presignS3: false", Clock.systemUTC())) {
      List<String> urls = urls(server);
      assertThat(urls).allMatch(url -> url.startsWith(server.endpoint() + "/files/"));
      assertThat(urls).map(url -> get(url).body()).containsExactlyInAnyOrderElementsOf(NAMES);
    }
  }

  @Test
  void filesOnGcsAreRelayed() throws IOException {
    try (Gcs gcs = new Gcs()) {
      fill(gcs);
      try (SharingServer server = serve(gcs, "", Clock.systemUTC())) {
        List<String> urls = urls(server);
        assertThat(urls).allMatch(url -> url.startsWith(server.endpoint() + "/files/"));
        assertThat(urls).map(url -> get(url).body()).containsExactlyInAnyOrderElementsOf(NAMES);
      }
    }
  }
}
