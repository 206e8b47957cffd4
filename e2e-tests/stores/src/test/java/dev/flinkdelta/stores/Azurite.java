package dev.flinkdelta.stores;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.e2e.servers.Ports;
import dev.flinkdelta.e2e.servers.Program;
import dev.flinkdelta.e2e.servers.Server;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Azure's storage emulator with the container {@code lake}. It has only the Blob endpoint. */
public final class Azurite implements Store {
  private static final String ACCOUNT = "account";
  private static final byte[] KEY = "test-account-key".getBytes(UTF_8);

  private final int port = Ports.free();
  private final String protocol;
  private final Server server;

  public Azurite(Path folder) throws IOException, InterruptedException {
    this(folder, List.of(), Map.of());
  }

  /** Starts it with HTTPS, which OAuth requires. */
  public Azurite(Path folder, Certificate certificate) throws IOException, InterruptedException {
    this(
        folder,
        List.of(
            "--cert", "" + certificate.keys(), "--pwd", Certificate.PASSWORD, "--oauth", "basic"),
        // To check a copy's SAS, Azurite calls itself, so it must trust the certificate too.
        Map.of("NODE_EXTRA_CA_CERTS", certificate.pem().toString()));
  }

  private Azurite(Path folder, List<String> more, Map<String, String> variables)
      throws IOException, InterruptedException {
    protocol = more.contains("--cert") ? "https" : "http";
    Stream<String> arguments =
        Stream.of(
            "azurite-blob",
            "--blobHost",
            "127.0.0.1",
            "--blobPort",
            "" + port,
            "--inMemoryPersistence",
            "--silent",
            "--skipApiVersionCheck",
            "--disableTelemetry");
    Map<String, String> environment = new HashMap<>(variables);
    environment.put("AZURITE_ACCOUNTS", ACCOUNT + ":" + Base64.getEncoder().encodeToString(KEY));
    server =
        Server.start(
                new Program(
                    "mcr.microsoft.com/azure-storage/azurite:3.37.0",
                    Stream.concat(arguments, more.stream()).toList(),
                    environment,
                    folder.resolve("azurite.log")))
            .awaitPort(port);
    HttpURLConnection create =
        (HttpURLConnection)
            URI.create(
                    protocol
                        + "://127.0.0.1:"
                        + port
                        + "/"
                        + ACCOUNT
                        + "/lake?restype=container&"
                        + sasToken())
                .toURL()
                .openConnection();
    create.setRequestMethod("PUT");
    assertThat(create.getResponseCode()).isEqualTo(201);
  }

  /** Returns the {@code fs.*} options that sign in with a SAS token. */
  public Map<String, String> sasCredentials() {
    return Map.of("fs.azure.account.auth.type", "SAS", "fs.azure.sas.fixed.token", sasToken());
  }

  /** Returns an account SAS that allows everything. */
  String sasToken() {
    String expiry = "2099-01-01T00:00:00Z";
    String signed =
        String.join("\n", ACCOUNT, "rwdlac", "b", "sco", "", expiry, "", "", "2019-12-12", "");
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(KEY, "HmacSHA256"));
      String signature = Base64.getEncoder().encodeToString(mac.doFinal(signed.getBytes(UTF_8)));
      return "sv=2019-12-12&ss=b&srt=sco&sp=rwdlac&se="
          + URLEncoder.encode(expiry, UTF_8)
          + "&sig="
          + URLEncoder.encode(signature, UTF_8);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public String root() {
    return (protocol.equals("https") ? "abfss" : "abfs")
        + "://lake@"
        + ACCOUNT
        + ".dfs.core.windows.net";
  }

  @Override
  public Map<String, String> options() {
    return options(Map.of("fs.azure.account.key", Base64.getEncoder().encodeToString(KEY)));
  }

  /** Returns the options that reach it with other credentials than the account key. */
  public Map<String, String> options(Map<String, String> credentials) {
    Map<String, String> options = new HashMap<>(credentials);
    options.putAll(
        Map.of(
            "fs.azure.abfs.endpoint",
            "127.0.0.1:" + port,
            "fs.azure.fns.account.service.type",
            "BLOB",
            "fs.azure.account.hns.enabled",
            "false",
            "fs.azure.always.use.https",
            "false"));
    return options;
  }

  @Override
  public void close() {
    server.close();
  }
}
