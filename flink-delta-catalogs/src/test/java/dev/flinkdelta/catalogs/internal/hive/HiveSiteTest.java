package dev.flinkdelta.catalogs.internal.hive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.catalogs.internal.hivestyle.CatalogClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HiveSiteTest {
  @TempDir Path folder;

  @Test
  void theOptionsComeBeforeTheFilesOfTheEnvironment() throws IOException {
    write("hive.metastore.uris=thrift://a_1, thrift://b:1/", "metastore.client.socket.timeout=2m");
    Map<String, String> environment = Map.of("HIVE_CONF_DIR", folder.toString());
    HiveServer server = HiveSite.server(Map.of(), environment);
    assertThat(server).hasToString("the Hive metastore at thrift://a_1:9083,thrift://b:1");
    assertThat(server.timeout()).hasMinutes(2);
    assertThat(HiveSite.server(Map.of("uri", "thrift://c:2"), environment).uris())
        .containsExactly(URI.create("thrift://c:2"));
  }

  @Test
  void whatCannotWorkIsRefusedByName() throws IOException {
    assertThatThrownBy(this::server).hasMessageContaining("has no hive-site.xml");
    write();
    assertThatThrownBy(this::server).hasMessageContaining("'uri' = 'thrift://host:9083'");
    write("hive.metastore.uris=thrift://me:secret@a:1");
    assertThatThrownBy(this::server)
        .hasMessageContaining("'uri'")
        .hasMessageNotContaining("secret");
    write("hive.metastore.client.transport.mode=http");
    assertThatThrownBy(this::server).hasMessageContaining("transport.mode = http is not supported");
    write("hive.metastore.uris=thrift://a:1", "hive.metastore.sasl.enabled=true");
    assertThatThrownBy(this::server).hasMessageContaining("hive.metastore.kerberos.principal");
    Files.writeString(folder.resolve("hive-site.xml"), "<configuration>");
    assertThatThrownBy(this::server).hasMessageContaining("Cannot read Hive's settings");
  }

  @Test
  void kerberosWithoutATicketSaysHowToGetOne() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      write(
          "hive.metastore.uris=thrift://127.0.0.1:" + silent.getLocalPort(),
          "hive.metastore.sasl.enabled=true",
          "hive.metastore.kerberos.principal=hive/_HOST@EXAMPLE.COM");
      try (CatalogClient client = server().connect()) {
        assertThatThrownBy(client::databases).hasMessageContainingAll("no ticket", "keytab");
      }
    }
  }

  private HiveServer server() {
    return HiveSite.server(Map.of("hive-conf-dir", folder.toString()), Map.of());
  }

  private void write(String... settings) throws IOException {
    Files.writeString(
        folder.resolve("hive-site.xml"),
        Arrays.stream(settings)
            .map(setting -> setting.replace("=", "</name><value>"))
            .map(setting -> "<property><name>" + setting + "</value></property>")
            .collect(Collectors.joining("", "<configuration>", "</configuration>")));
  }
}
