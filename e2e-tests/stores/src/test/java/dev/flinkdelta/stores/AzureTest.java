package dev.flinkdelta.stores;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpServer;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.storage.TableRef;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AzureTest extends StoreContract {
  private static final String PASSWORD = "test-password";

  private static Azurite azurite;

  /** Serves HTTPS, as OAuth requires, with a certificate that this JVM is told to trust. */
  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    Path keys = folder.resolve("keys.pfx");
    Process keytool =
        new ProcessBuilder(
                System.getProperty("java.home") + "/bin/keytool",
                "-genkeypair",
                "-keyalg",
                "RSA",
                "-dname",
                "CN=localhost",
                "-ext",
                "san=ip:127.0.0.1",
                "-storepass",
                PASSWORD,
                "-keystore",
                keys.toString())
            .start();
    assertThat(keytool.waitFor()).isZero();
    System.setProperty("javax.net.ssl.trustStore", keys.toString());
    System.setProperty("javax.net.ssl.trustStorePassword", PASSWORD);
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init((KeyStore) null);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(null, trust.getTrustManagers(), null);
    SSLContext.setDefault(tls);
    HttpsURLConnection.setDefaultSSLSocketFactory(tls.getSocketFactory());
    // To check a copy's SAS, Azurite calls itself, so it must trust the certificate too.
    byte[] certificate =
        KeyStore.getInstance(keys.toFile(), PASSWORD.toCharArray())
            .getCertificate("mykey")
            .getEncoded();
    Path pem =
        Files.writeString(
            folder.resolve("ca.pem"),
            "-----BEGIN CERTIFICATE-----\n"
                + Base64.getMimeEncoder().encodeToString(certificate)
                + "\n-----END CERTIFICATE-----\n");
    azurite =
        new Azurite(
            folder,
            List.of("--cert", keys.toString(), "--pwd", PASSWORD, "--oauth", "basic"),
            Map.of("NODE_EXTRA_CA_CERTS", pem.toString()));
  }

  @AfterAll
  static void stop() {
    System.clearProperty("javax.net.ssl.trustStore");
    System.clearProperty("javax.net.ssl.trustStorePassword");
    azurite.close();
  }

  @Override
  Store store() {
    return azurite;
  }

  @Test
  void aSasTokenIsEnough() {
    assertUsable(
        TableRef.of(
            azurite.root() + "/sas",
            azurite.options(
                Map.of(
                    "fs.azure.account.auth.type",
                    "SAS",
                    "fs.azure.sas.fixed.token",
                    azurite.sasToken()))));
  }

  @Test
  void oauthClientCredentialsAreEnough() throws IOException {
    HttpServer issuer =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    issuer.createContext(
        "/",
        exchange -> {
          try (exchange) {
            boolean known =
                new String(exchange.getRequestBody().readAllBytes(), UTF_8)
                    .contains("client_secret=s3cret");
            byte[] reply =
                Json.write(Json.object().put("access_token", token()).put("expires_in", 3600))
                    .getBytes(UTF_8);
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.sendResponseHeaders(known ? 200 : 401, reply.length);
            exchange.getResponseBody().write(reply);
          }
        });
    issuer.start();
    try {
      assertUsable(
          TableRef.of(
              azurite.root() + "/oauth",
              azurite.options(
                  Map.of(
                      "fs.azure.account.auth.type",
                      "OAuth",
                      "fs.azure.account.oauth.provider.type",
                      "org.apache.hadoop.fs.azurebfs.oauth2.ClientCredsTokenProvider",
                      "fs.azure.account.oauth2.client.endpoint",
                      "http://127.0.0.1:" + issuer.getAddress().getPort() + "/token",
                      "fs.azure.account.oauth2.client.id",
                      "flink",
                      "fs.azure.account.oauth2.client.secret",
                      "s3cret"))));
    } finally {
      issuer.stop(0);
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
}
