package dev.flinkdelta.sharing.internal.server.config;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** Turns a config file into a {@link ServerConfig}. */
final class ConfigReader {
  private static final long WEEK_SECONDS = Duration.ofDays(7).toSeconds();
  private static final int MOST = Integer.MAX_VALUE;

  private final Path file;
  private final YamlValue root;

  ConfigReader(Path file) {
    this.file = file;
    this.root =
        YamlValue.read(file)
            .only(
                "version",
                "shares",
                "authorization",
                "ssl",
                "host",
                "port",
                "endpoint",
                "preSignedUrlTimeoutSeconds",
                "temporaryCredentialValiditySeconds",
                "deltaTableCacheSize",
                "stalenessAcceptable",
                "evaluatePredicateHints",
                "evaluateJsonPredicateHints",
                "evaluateJsonPredicateHintsV2",
                "requestTimeoutSeconds",
                "queryTablePageSizeLimit",
                "queryTablePageTokenTtlMs",
                "refreshTokenTtlMs",
                "publicUrl",
                "recipientsFile",
                "auditLog",
                "signingKeyFile",
                "presignS3",
                "storage",
                "catalog",
                "viewsLocation");
  }

  ServerConfig read() {
    root.number("version", 1, 1, 1);
    root.required("shares");
    return new ServerConfig(
        address(),
        new ShareReader(root, beside("views")).read(),
        root.optional("authorization")
            .map(section -> section.only("bearerToken").required("bearerToken").text().strip())
            .orElse(null),
        root.find("recipientsFile").map(YamlValue::path).orElse(beside("recipients.json")),
        limits(),
        root.flag("presignS3", true),
        root.find("auditLog").map(YamlValue::path).orElse(null),
        root.find("signingKeyFile").map(ConfigReader::existingFile).orElse(null));
  }

  private Path beside(String suffix) {
    String stem = file.getFileName().toString().replaceFirst("\\.ya?ml$", "");
    return file.toAbsolutePath().resolveSibling(stem + "." + suffix).normalize();
  }

  private ServerConfig.Address address() {
    return new ServerConfig.Address(
        root.optional("host").map(YamlValue::text).orElse("localhost"),
        (int) root.number("port", 80, 0, 65_535),
        root.optional("endpoint").map(ConfigReader::prefix).orElse("/delta-sharing"),
        root.find("publicUrl").map(ConfigReader::url).orElse(null),
        root.find("ssl").map(ConfigReader::ssl).orElse(null));
  }

  private static String prefix(YamlValue value) {
    String path = ("/" + value.textOrEmpty()).replaceAll("/+", "/").replaceFirst("/$", "");
    if (!path.matches("(/[\\w~-][\\w.~-]*)*")) {
      throw value.mistake("must be a path such as /delta-sharing.");
    }
    return path;
  }

  private static String url(YamlValue value) {
    if (!value.text().matches("https?://[\\w.:\\[\\]-]+(/[\\w.~/-]*)?")) {
      throw value.mistake("must be a URL such as https://example.com/delta-sharing.");
    }
    return value.text().replaceFirst("/+$", "");
  }

  private static ServerConfig.Ssl ssl(YamlValue ssl) {
    ssl.only("selfSigned", "certificateFile", "certificateKeyFile", "certificatePasswordFile");
    if (ssl.flag("selfSigned", false)) {
      return new ServerConfig.Ssl(ssl.place(), null, null, null);
    }
    return new ServerConfig.Ssl(
        ssl.place(),
        existingFile(ssl.required("certificateFile")),
        existingFile(ssl.required("certificateKeyFile")),
        ssl.optional("certificatePasswordFile").map(ConfigReader::existingFile).orElse(null));
  }

  private static Path existingFile(YamlValue value) {
    if (!Files.isRegularFile(value.path())) {
      throw value.mistake("must name a file that exists.");
    }
    return value.path();
  }

  private ServerConfig.Limits limits() {
    // These keys of the reference server have no effect here, but their values are still checked.
    root.flag("stalenessAcceptable", false);
    root.flag("evaluateJsonPredicateHintsV2", true);
    root.number("temporaryCredentialValiditySeconds", 0, 0, MOST);
    return new ServerConfig.Limits(
        Duration.ofSeconds(root.number("preSignedUrlTimeoutSeconds", 3600, 1, WEEK_SECONDS)),
        Duration.ofMillis(root.number("queryTablePageTokenTtlMs", 259_200_000, 1, MOST)),
        Duration.ofMillis(root.number("refreshTokenTtlMs", 3_600_000, 1, MOST)),
        Duration.ofSeconds(root.number("requestTimeoutSeconds", 30, 0, WEEK_SECONDS)),
        (int) root.number("queryTablePageSizeLimit", 10_000, 1, 1_000_000),
        (int) Math.max(1, root.number("deltaTableCacheSize", 10, 0, MOST)),
        root.flag("evaluatePredicateHints", true),
        root.flag("evaluateJsonPredicateHints", true));
  }
}
