package dev.flinkdelta.catalogs.internal.hive;

import dev.flinkdelta.core.DeltaException;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/** Reads the catalog's options and {@code hive-site.xml}. */
final class HiveSite {
  static final String URI_OPTION = "uri";
  static final String FOLDER_OPTION = "hive-conf-dir";

  /** The second is the standalone metastore's, and takes precedence. */
  private static final List<String> FILES = List.of("hive-site.xml", "metastore-site.xml");

  private static final Pattern ADDRESS =
      Pattern.compile("thrift://([\\w.-]+|\\[[\\p{XDigit}:.]+])(:\\d{1,5})?/?");

  /** The settings of which we support only Hive's default. */
  private static final Map<String, String> FIXED =
      Map.of(
          "client.transport.mode", "binary",
          "service.discovery.mode", "",
          "catalog.default", "hive");

  private final Configuration settings = new Configuration(false);

  private HiveSite(@Nullable String option, @Nullable String variable) {
    ClassLoader ours = HiveSite.class.getClassLoader();
    settings.setClassLoader(ours);
    String folder = option == null ? variable : option;
    List<File> files =
        FILES.stream()
            .map(name -> new File(folder, name))
            .filter(file -> folder != null && file.isFile())
            .toList();
    if (option != null && files.isEmpty()) {
      throw new DeltaException(
          "'%s' = '%s' has no hive-site.xml. Give a folder on this machine that has one."
              .formatted(FOLDER_OPTION, option));
    }
    files.forEach(file -> settings.addResource(new org.apache.hadoop.fs.Path(file.toURI())));
    if (files.isEmpty()) {
      FILES.forEach(settings::addResource);
    }
    try {
      settings.size();
    } catch (RuntimeException e) {
      throw new DeltaException(
          "Cannot read Hive's settings in %s: %s"
              .formatted(files.isEmpty() ? "the class path" : folder, e.getMessage()),
          e);
    }
  }

  static HiveServer server(Map<String, String> options, Map<String, String> environment) {
    return new HiveSite(options.get(FOLDER_OPTION), environment.get("HIVE_CONF_DIR"))
        .server(options.get(URI_OPTION));
  }

  private HiveServer server(@Nullable String uriOption) {
    FIXED.forEach(
        (name, supported) -> {
          if (!text(name, supported).equalsIgnoreCase(supported)) {
            throw unsupported(name);
          }
        });
    if (!text("client.auth.mode", "nosasl").matches("(?i)nosasl|none|kerberos")) {
      throw unsupported("client.auth.mode");
    }
    String uris = uriOption == null ? text("thrift.uris", text("uris", "")) : uriOption;
    if (uris.isBlank()) {
      throw new DeltaException(
          "A Hive catalog needs its metastore's address. Set 'uri' = 'thrift://host:9083', or 'hive-conf-dir' to a folder whose hive-site.xml has hive.metastore.uris.");
    }
    long seconds = settings.getTimeDuration(key("client.socket.timeout"), 60, TimeUnit.SECONDS);
    return new HiveServer(
        Arrays.stream(uris.split(",")).map(String::strip).map(HiveSite::address).toList(),
        Duration.ofSeconds(seconds),
        flag("sasl.enabled", false) ? principal() : null,
        flag("use.SSL", false) ? tls() : null,
        flag("thrift.framed.transport.enabled", false),
        flag("thrift.compact.protocol.enabled", false),
        flag("execute.setugi", true));
  }

  private static URI address(String text) {
    if (!ADDRESS.matcher(text).matches()) {
      // The text is not repeated, because it may hold a password.
      throw new DeltaException(
          "The Hive catalog's 'uri' must be thrift://host:port, or several with commas between.");
    }
    String bare = text.replaceFirst("/$", "");
    return URI.create(bare.matches(".*:\\d+") ? bare : bare + ":9083");
  }

  private String principal() {
    String principal = text("kerberos.principal", "");
    if (!principal.matches("[^/@]+/[^/@]+(@.+)?")) {
      throw new DeltaException(
          "Hive's settings turn SASL on, so hive.metastore.kerberos.principal must name the metastore, as in hive/_HOST@REALM.");
    }
    return principal;
  }

  private HiveServer.Tls tls() {
    try {
      char[] password = settings.getPassword(key("truststore.password"));
      return new HiveServer.Tls(
          text("truststore.path", ""),
          password == null ? "" : new String(password),
          text("truststore.type", "JKS"));
    } catch (IOException e) {
      throw new DeltaException("Cannot read hive.metastore.truststore.password: " + e, e);
    }
  }

  private DeltaException unsupported(String name) {
    return new DeltaException(
        "Hive's setting %s = %s is not supported. Point 'hive-conf-dir' at settings without it."
            .formatted(key(name), text(name, "")));
  }

  private String text(String name, String otherwise) {
    String value = settings.getTrimmed(key(name), "");
    return value.isEmpty() ? otherwise : value;
  }

  private boolean flag(String name, boolean otherwise) {
    return settings.getBoolean(key(name), otherwise);
  }

  /** Since Hive 3, each setting also has a name without the first word. */
  private String key(String name) {
    return settings.get("metastore." + name) == null
        ? "hive.metastore." + name
        : "metastore." + name;
  }
}
