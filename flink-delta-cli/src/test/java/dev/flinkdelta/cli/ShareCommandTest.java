package dev.flinkdelta.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.sharing.internal.server.SharingServer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShareCommandTest {
  private static final String SHARES =
      "auditLog: audit.jsonl\nshares: [{name: Sales}, {name: hr}]\n";

  @TempDir Path folder;

  private Path config(String more) throws IOException {
    return Files.writeString(folder.resolve("server.yaml"), SHARES + more);
  }

  private Run share(String... args) {
    return Run.of(
        Stream.of(List.of("share"), List.of(args), List.of("--config", folder + "/server.yaml"))
            .flatMap(List::stream)
            .toArray(String[]::new));
  }

  private static JsonNode profile(Run run) {
    return Json.parse(String.join("\n", run.lines()));
  }

  private static String shares(SharingServer server, JsonNode profile) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(server.endpoint() + "/shares"))
            .header("Authorization", "Bearer " + profile.get("bearerToken").asText())
            .build();
    return HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString()).body();
  }

  @Test
  void aProfileWorksOnARunningServerUntilItIsRevokedAndOnlyAHashIsKept() throws Exception {
    try (SharingServer server =
        SharingServer.start(config("port: 0\npublicUrl: https://example.com/d"))) {
      JsonNode profile =
          profile(share("add-recipient", "acme", "--share", "sales", "--expires-in", "2 days"));
      assertThat(profile.get("shareCredentialsVersion").asInt()).isOne();
      assertThat(profile.get("endpoint").asText()).isEqualTo("https://example.com/d");
      String expires = profile.get("expirationTime").asText();
      assertThat(Duration.between(Instant.now(), Instant.parse(expires)).toHours()).isEqualTo(47);
      assertThat(shares(server, profile)).isEqualTo("{\"items\":[{\"name\":\"Sales\"}]}");
      assertThat(Files.readString(folder.resolve("server.recipients.json")))
          .contains("acme")
          .doesNotContain(profile.get("bearerToken").asText());
      JsonNode other =
          profile(share("add-recipient", "zeta", "--share", "hr,sales", "--expires-in", "never"));

      assertThat(share("revoke-recipient", "ACME").lines()).isEmpty();
      assertThat(shares(server, profile)).contains("revoked");
      assertThat(shares(server, other)).contains("Sales", "hr");
      assertThat(share("list-recipients").lines())
          .containsExactly(
              "acme\trevoked\t" + expires + "\tSales", "zeta\tactive\tnever\thr,Sales");
    }
  }

  @Test
  void mistakesAreNamedAndAddNobody() throws IOException {
    config("port: 8080");
    assertThat(share("add-recipient", "a", "--share", "x").error()).contains("[Sales, hr]");
    assertThat(share("add-recipient", "a/b", "--share", "hr").error()).contains("name");
    assertThat(share("add-recipient", "a", "--share", "hr", "--expires-in", "soon").error())
        .contains("'30 days'");
    assertThat(share("revoke-recipient", "a").error()).contains("no recipient 'a'");
    assertThat(share("list-recipients").lines()).isEmpty();

    assertThat(profile(share("add-recipient", "a", "--share", "hr")).get("endpoint").asText())
        .isEqualTo("http://localhost:8080/delta-sharing");
    assertThat(share("add-recipient", "a", "--share", "hr").error()).contains("--replace");
    assertThat(
            profile(share("add-recipient", "a", "--share", "hr", "--replace")).has("bearerToken"))
        .isTrue();

    config("host: 0.0.0.0");
    assertThat(share("add-recipient", "b", "--share", "hr").error()).contains("publicUrl");
    config("port: many");
    assertThat(share("serve").error()).contains("server.yaml, line 3: 'port'");
    assertThat(Run.of("share").exit()).isEqualTo(2);
  }
}
