package dev.flinkdelta.sharing.internal.server;

import static dev.flinkdelta.sharing.internal.server.TestServer.send;
import static dev.flinkdelta.sharing.internal.server.TestServer.table;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.testing.Logs;
import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.sharing.internal.server.access.RecipientFile;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tokens, file URLs, paths and sizes that must get an error and no data. */
class GuardTest {
  @TempDir Path folder;

  private ModelTable orders;
  private RecipientFile recipients;
  private TestServer server;

  @BeforeEach
  void start() throws IOException {
    orders = ModelTable.create(folder.resolve("orders")).append(ModelTable.ids(0, 5));
    Logs.create(folder.resolve("other"));
    Files.writeString(
        Files.createDirectory(folder.resolve("outside")).resolve("secret"), "top secret");
    recipients = new RecipientFile(folder.resolve("server.recipients.json"));
    server =
        new TestServer(
            folder,
            """
            storage: {fs.example.key: the-storage-secret}
            shares:
            - name: s
              schemas:
              - name: d
                tables:
                - {name: t, location: orders}
                - {name: clone, location: orders, auxiliaryLocations: [outside]}
            - {name: private, schemas: [{name: d, tables: [{name: t, location: other}]}]}
            """);
  }

  @AfterEach
  void stop() {
    server.close();
  }

  private String[] recipient(String name, Duration life) throws IOException {
    String token =
        recipients.add(name, List.of("S"), Instant.now().plus(life), true, Instant.now());
    return new String[] {"Authorization", "bearer " + token};
  }

  private String url(String... headers) {
    return server.query("t", "{}", headers).first("file").get("url").asText();
  }

  @Test
  void aRecipientSeesOnlyItsSharesAndAnothersLooksAbsent() throws IOException {
    String[] acme = recipient("acme", Duration.ofDays(1));
    assertThat(server.get("/shares", acme).json().findValuesAsText("name")).containsExactly("s");
    assertThat(server.get("/shares").json().findValuesAsText("name"))
        .containsExactly("s", "private");
    String table = "/schemas/d/tables/t";
    for (String path :
        List.of(
            "",
            "/schemas",
            "/all-tables",
            "/schemas/d/tables",
            table + "/version",
            table + "/metadata",
            table + "/changes")) {
      assertThat(server.get("/shares/private" + path, acme).refused(404, "RESOURCE_DOES_NOT_EXIST"))
          .isEqualTo(
              server
                  .get("/shares/absent" + path, acme)
                  .refused(404, "RESOURCE_DOES_NOT_EXIST")
                  .replace("absent", "private"));
    }
    server
        .call("POST", "/shares/private" + table + "/query", "{}", acme)
        .refused(404, "RESOURCE_DOES_NOT_EXIST");
  }

  @Test
  void aTokenAndItsUrlsEndOnRevocationReplacementAndExpiry() throws IOException {
    String[] revoked = recipient("revoked", Duration.ofDays(1));
    String[] replaced = recipient("replaced", Duration.ofDays(1));
    String[] expiring = recipient("expiring", Duration.ofMinutes(10));
    List<String> urls = List.of(url(revoked), url(replaced), url(expiring));
    assertThat(urls).allMatch(url -> send("GET", url, null).status() == 200);

    recipients.revoke("revoked", Instant.now());
    String[] renewed = recipient("replaced", Duration.ofDays(1));
    server.ahead = Duration.ofMinutes(11);

    assertThat(server.query("t", "{}", revoked).refused(401, "UNAUTHENTICATED"))
        .contains("revoked");
    assertThat(server.query("t", "{}", expiring).refused(401, "UNAUTHENTICATED"))
        .contains("expired");
    server.query("t", "{}", replaced).refused(401, "UNAUTHENTICATED");
    urls.forEach(url -> send("GET", url, null).refused(403, "PERMISSION_DENIED"));
    assertThat(send("GET", url(renewed), null).status()).isEqualTo(200);
  }

  @Test
  void theStoredHashIsNoTokenAndADamagedFileLetsNobodyIn() throws IOException {
    String[] acme = recipient("acme", Duration.ofDays(1));
    for (String header :
        List.of(
            "Bearer " + recipients.read().get(0).tokenHash(),
            "Bearer",
            "Basic " + TestServer.TOKEN,
            TestServer.TOKEN)) {
      server.get("/shares", "Authorization", header).refused(401, "UNAUTHENTICATED");
    }
    Files.writeString(folder.resolve("server.recipients.json"), "{");
    server.get("/shares", acme).refused(500, "INTERNAL_ERROR");
  }

  @Test
  void aUrlWithAnyCharacterAlteredOrPastItsTimeGivesNoData() {
    String url = url();
    for (int i = url.indexOf("/files/") + "/files/".length(); i < url.length(); i++) {
      String altered =
          url.substring(0, i) + (url.charAt(i) == 'A' ? 'B' : 'A') + url.substring(i + 1);
      send("GET", altered, null).refused(403, "PERMISSION_DENIED");
    }
    send(
            "GET",
            url.substring(0, url.indexOf('?')),
            null,
            "Authorization",
            "Bearer " + TestServer.TOKEN)
        .refused(403, "PERMISSION_DENIED");
    send("PUT", url, "x").refused(405, "METHOD_NOT_ALLOWED");
    server.ahead = Duration.ofMinutes(59);
    assertThat(send("HEAD", url, null).status()).isEqualTo(200);
    server.ahead = Duration.ofMinutes(60);
    assertThat(send("GET", url, null).refused(403, "PERMISSION_DENIED")).contains("expired");
    assertThat(send("HEAD", url, null).status()).isEqualTo(403);
  }

  @Test
  void aFileIsServedWholeOrInARange() throws IOException {
    Path path = folder.resolve("orders").resolve(orders.files().get(0).path());
    byte[] bytes = new byte[700_000];
    new Random(1).nextBytes(bytes);
    Files.write(path, bytes);
    String url = url();
    assertThat(send("GET", url, null).http().body()).isEqualTo(bytes);
    assertThat(send("HEAD", url, null).header("Content-Length")).isEqualTo("700000");
    Map.of(
            "3-9",
            List.of(3, 9),
            "-4",
            List.of(699_996, 699_999),
            "1000-",
            List.of(1000, 699_999),
            "699999-900000",
            List.of(699_999, 699_999))
        .forEach(
            (range, ends) -> {
              Reply part = send("GET", url, null, "Range", "bytes=" + range);
              assertThat(part.status()).isEqualTo(206);
              assertThat(part.header("Content-Range"))
                  .isEqualTo("bytes " + ends.get(0) + "-" + ends.get(1) + "/700000");
              assertThat(part.http().body())
                  .isEqualTo(Arrays.copyOfRange(bytes, ends.get(0), ends.get(1) + 1));
            });
    Reply beyond = send("GET", url, null, "Range", "bytes=700000-");
    beyond.refused(416, "INVALID_RANGE");
    assertThat(beyond.header("Content-Range")).isEqualTo("bytes */700000");
    Files.delete(path);
    send("GET", url, null).refused(404, "RESOURCE_DOES_NOT_EXIST");
  }

  @Test
  void dotsInAPathAreRefusedHoweverTheyAreSpelled() throws IOException {
    URI file = URI.create(url());
    String grant = file.getPath().substring(0, file.getPath().lastIndexOf('/'));
    for (String up :
        List.of("../", "%2e%2e/", ".%2E/", "..%2f", "..%5c", "..;/", "../../../../../")) {
      for (String target :
          List.of(
              grant + "/" + up + "outside/secret?" + file.getQuery(),
              "/delta-sharing/shares/s/" + up + "private")) {
        String answer =
            server.raw(
                "GET "
                    + target
                    + " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nAuthorization: Bearer "
                    + TestServer.TOKEN
                    + "\r\n\r\n");
        assertThat(answer)
            .as(target)
            .startsWith("HTTP/1.1 400")
            .contains("{\"errorCode\":\"MALFORMED_REQUEST\"")
            .doesNotContain("top secret");
      }
    }
  }

  @Test
  void aLogThatNamesAFileOutsideItsTableIsServedOnlyIfTheConfigAllows() throws Exception {
    orders.commit("WRITE", List.of(AddFile.of("%2E%2E/outside/secret", Map.of(), 10, 1, null)));
    server.query("t", "{}").refused(500, "INTERNAL_ERROR");
    assertThat(server.audited("lies outside").get("cause").asText()).contains("auxiliaryLocations");
    assertThat(server.query("clone", "{}").each("file", "/url"))
        .anyMatch(url -> send("GET", url, null).text().equals("top secret"));
  }

  @Test
  void aSymbolicLinkOutOfTheTableIsNotFollowed() throws IOException {
    Path path = folder.resolve("orders").resolve(orders.files().get(0).path());
    Files.delete(path);
    Files.createSymbolicLink(path, folder.resolve("outside/secret"));
    send("GET", url(), null).refused(500, "INTERNAL_ERROR");
  }

  @Test
  void anOversizedRequestIsRefusedBeforeItHasArrived() throws IOException {
    String head =
        "POST /delta-sharing"
            + table("t/query")
            + " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nAuthorization: Bearer "
            + TestServer.TOKEN
            + "\r\n";
    assertThat(server.raw(head + "Content-Length: 9000000000\r\n\r\n"))
        .startsWith("HTTP/1.1 413")
        .contains("REQUEST_TOO_LARGE");
    int size = (1 << 20) + 100;
    assertThat(
            server.raw(
                head
                    + "Transfer-Encoding: chunked\r\n\r\n"
                    + Integer.toHexString(size)
                    + "\r\n"
                    + " ".repeat(size)))
        .startsWith("HTTP/1.1 413");
    server.get("/shares", "Filler", "x".repeat(17_000)).refused(431, "MALFORMED_REQUEST");
  }

  @Test
  void deepOrBrokenJsonIsMalformed() {
    String deepHint = "{\"op\":\"not\",\"children\":[".repeat(5000) + "]}".repeat(5000);
    List<String> bodies =
        List.of(
            "{\"a\":" + "[".repeat(100_000),
            Json.object().put("jsonPredicateHints", deepHint).toString(),
            "{\"version\":" + "9".repeat(100_000) + "}",
            "{",
            "[]",
            "{} {}",
            "null");
    for (String body : bodies) {
      server.call("POST", table("t/query"), body).refused(400, "MALFORMED_REQUEST");
    }
    assertThat(server.query("t", "{'predicateHints':['" + "(".repeat(100_000) + "']}").all("file"))
        .hasSize(1);
  }

  @Test
  void eachRequestLeavesOneAuditLineWithoutSecrets() throws Exception {
    String[] acme = recipient("acme", Duration.ofDays(1));
    String url = url(acme);
    send("GET", url, null);
    server.get("/shares?pageToken=a-page-token", "Authorization", "Bearer a-mistyped-token");
    server.raw("GET /%zz HTTP/1.1\r\n\r\n");

    JsonNode query = server.audited("/query");
    assertThat(
            Stream.of("recipient", "client", "method", "table", "version", "files", "status")
                .map(field -> query.get(field).asText()))
        .containsExactly("acme", "127.0.0.1", "POST", "s.d.t", "1", "1", "200");
    assertThat(server.audited(".parquet").get("bytes").asLong())
        .isEqualTo(orders.files().get(0).size());
    assertThat(server.audited("UNAUTHENTICATED").has("recipient")).isFalse();
    server.audited("\"status\":400");
    assertThat(server.audit())
        .hasLineCount(4)
        .doesNotContain(
            acme[1].substring(7),
            url.substring(url.lastIndexOf('=') + 1),
            "a-page-token",
            "a-mistyped-token",
            "the-storage-secret");
  }
}
