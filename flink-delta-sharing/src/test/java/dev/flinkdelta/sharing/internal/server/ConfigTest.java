package dev.flinkdelta.sharing.internal.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.testing.Logs;
import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.sharing.internal.server.config.ServerConfig;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Base64;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigTest {
  private static final String CONFIG =
      """
      version: 1
      shares:
      - name: "s"
        schemas:
        - name: d
          tables:
          - name: t
            location: t
            historyShared: true
      port: 0
      authorization:
        bearerToken: hunter2
      auditLog: audit.jsonl
      """;

  @TempDir Path folder;

  private Path write(String yaml) throws IOException {
    return Files.writeString(folder.resolve("server.yaml"), yaml);
  }

  @Test
  void theReferenceServersKeysAreTakenAsTheyAre() throws IOException {
    ServerConfig config =
        ServerConfig.read(
            write(
                """
                version: 1
                shares:
                - name: "no"
                  schemas:
                    - name: 2024
                      tables:
                      - &first {name: a, location: "s3a://bucket/a", id: "", cdfEnabled: true, startVersion: 3}
                      - {<<: *first, name: b, location: "abfss://c@account.dfs.core.windows.net/b"}
                host: "localhost"
                port: 8080
                endpoint: "/delta-sharing"
                preSignedUrlTimeoutSeconds: 900
                temporaryCredentialValiditySeconds: 3600
                deltaTableCacheSize: 10
                stalenessAcceptable: false
                evaluatePredicateHints: false
                evaluateJsonPredicateHints: true
                evaluateJsonPredicateHintsV2: true
                requestTimeoutSeconds: 30
                queryTablePageSizeLimit: 10000
                queryTablePageTokenTtlMs: 259200000
                refreshTokenTtlMs: 3600000
                authorization:
                  bearerToken: 0123
                """));
    assertThat(config.tables())
        .map(
            table ->
                table.name()
                    + " "
                    + table.source()
                    + " "
                    + table.historyShared()
                    + " "
                    + table.startVersion())
        .containsExactly(
            "no.2024.a s3a://bucket/a true 3",
            "no.2024.b abfss://c@account.dfs.core.windows.net/b true 3");
    assertThat(config.bearerToken()).isEqualTo("0123");
    assertThat(config.limits().urlLife()).isEqualTo(Duration.ofMinutes(15));
    assertThat(config).hasToString("http://localhost:8080/delta-sharing");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          version: 1          | version: 2                                   | 1  | whole number
          port: 0             | port: http                                   | 10 | 'port' must be a whole number
          port: 0             | prot: 0                                      | 10 | 'prot' is not a key
          port: 0             | port: 0\\nport: 1                            | 11 | twice
          port: 0             | port: [0                                     | 11 | not valid YAML
          port: 0             | ssl: {certificateFile: absent.pem}           | 10 | exists
          port: 0             | storage: {password: hunter2}                 | 10 | 'fs.'
          Token: hunter2      | Token:hunter2                                | 11 | key: value
          Token: hunter2      | Token: "hunter2                              | 14 | from line 12
          Token: hunter2      | Token:                                       | 12 | no value
          name: d             | name: d.e                                    | 5  | dot
          - name: t           | - {name: T, location: t}\\n    - name: t     | 8  | repeats 't'
          location: t         | id: t                                        | 7  | needs 'location'
          location: t         | location: s3://me:hunter2@bucket/t           | 8  | password
          historyShared: true | historyShared: maybe                         | 9  | true or false
          historyShared: true | rowFilter: id = 1                            | 9  | not a key
          historyShared: true | partitionFilter:                             | 9  | no value
          historyShared: true | partitionFilter: id = 1                      | 9  | partitioned by [p]
          historyShared: true | view:                                        | 9  | key: value
          historyShared: true | view: {rowfilter: id = 1}                    | 9  | Did you mean 'rowFilter'
          historyShared: true | view: {columns: []}                          | 9  | empty
          historyShared: true | view: {columns: [id, salary]}                | 9  | no column `salary`
          historyShared: true | view:\\n        rowFilter: id +              | 10 | Cannot evaluate
          historyShared: true | view: {rowFilter: p > current_date()}        | 9  | clock
          """)
  void aMistakeNamesItsLineAndNoSecret(String right, String wrong, int line, String words)
      throws IOException {
    Logs.create(folder.resolve("t"));
    Path file = write(CONFIG.replace(right, wrong.replace("\\n", "\n")));
    assertThatThrownBy(() -> SharingServer.start(file).close())
        .isInstanceOf(DeltaException.class)
        .hasMessageStartingWith(file + ", line " + line + ": ")
        .hasMessageContaining(words)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void byDefaultOnlyLoopbackIsBoundAndNobodyGetsIn() throws IOException {
    try (SharingServer server =
        SharingServer.start(write("\uFEFFshares: []\r\nport: 0\r\nauditLog: audit.jsonl\r\n"))) {
      assertThat(InetAddress.getByName(server.endpoint().getHost()).isLoopbackAddress()).isTrue();
      assertThat(server.warnings()).singleElement().asString().contains("add-recipient");
      TestServer.send("GET", server.endpoint() + "/shares", null, "Authorization", "Bearer any")
          .refused(401, "UNAUTHENTICATED");
      Path taken = write("shares: []\nport: " + server.endpoint().getPort());
      assertThatThrownBy(() -> SharingServer.start(taken))
          .hasMessageContainingAll("Cannot listen", "'port'");
    }
  }

  @Test
  void withASigningKeyUrlsOutliveTheProcessAndCarryThePublicAddress() throws IOException {
    ModelTable.create(folder.resolve("t")).append(ModelTable.ids(0, 2));
    Files.writeString(folder.resolve("key"), "k".repeat(32));
    String front = "https://data.example.com/sharing";
    String yaml =
        "signingKeyFile: key\npublicUrl: "
            + front
            + "/\n"
            + TestServer.share("name: t, location: t");
    String url;
    try (TestServer server = new TestServer(folder, yaml)) {
      url = server.query("t", "{}").first("file").get("url").asText();
    }
    assertThat(url).startsWith(front + "/files/");
    try (TestServer server = new TestServer(folder, yaml)) {
      assertThat(RemoteRows.read(server.server.endpoint() + url.substring(front.length())))
          .hasSize(2);
    }
  }

  private void pem(String file, String kind, byte[] der) throws IOException {
    Files.writeString(
        folder.resolve(file),
        "-----BEGIN %s-----\n%s\n-----END %s-----\n"
            .formatted(kind, Base64.getMimeEncoder().encodeToString(der), kind));
  }

  @Test
  void tlsServesRoutesAndFilesWithAPemCertificate() throws Exception {
    Path file = folder.resolve("pair.p12");
    new ProcessBuilder(
            System.getProperty("java.home") + "/bin/keytool",
            "-genkeypair",
            "-keyalg",
            "EC",
            "-alias",
            "a",
            "-dname",
            "CN=test",
            "-ext",
            "san=ip:127.0.0.1",
            "-storepass",
            "secret",
            "-keystore",
            file.toString())
        .start()
        .waitFor();
    KeyStore pair = KeyStore.getInstance(file.toFile(), "secret".toCharArray());
    pem("cert.pem", "CERTIFICATE", pair.getCertificate("a").getEncoded());
    pem("key.pem", "PRIVATE KEY", pair.getKey("a", "secret".toCharArray()).getEncoded());
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(pair);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(null, trust.getTrustManagers(), null);
    HttpClient client = HttpClient.newBuilder().sslContext(tls).build();
    ModelTable.create(folder.resolve("t")).append(ModelTable.ids(0, 2));
    String yaml =
        "ssl: {certificateFile: cert.pem, certificateKeyFile: key.pem}\n"
            + TestServer.share("name: t, location: t");

    try (TestServer server = new TestServer(folder, yaml)) {
      HttpRequest query =
          HttpRequest.newBuilder(URI.create(server.server.endpoint() + TestServer.table("t/query")))
              .header("Authorization", "Bearer " + TestServer.TOKEN)
              .POST(HttpRequest.BodyPublishers.ofString("{}"))
              .build();
      URI url =
          URI.create(
              new Reply(client.send(query, HttpResponse.BodyHandlers.ofByteArray()))
                  .first("file")
                  .get("url")
                  .asText());
      assertThat(url).hasScheme("https");
      assertThat(
              client
                  .send(HttpRequest.newBuilder(url).build(), HttpResponse.BodyHandlers.ofString())
                  .body())
          .startsWith("PAR1");
    }

    pem(
        "key.pem",
        "PRIVATE KEY",
        java.security.KeyPairGenerator.getInstance("EC")
            .generateKeyPair()
            .getPrivate()
            .getEncoded());
    assertThatThrownBy(() -> new TestServer(folder, yaml))
        .hasMessageContainingAll("line 5", "does not belong");
  }
}
