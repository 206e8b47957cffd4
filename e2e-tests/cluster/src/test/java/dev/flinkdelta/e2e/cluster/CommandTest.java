package dev.flinkdelta.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.e2e.cluster.harness.Commands.Outcome;
import dev.flinkdelta.e2e.cluster.harness.Distribution;
import dev.flinkdelta.e2e.cluster.harness.Folders;
import dev.flinkdelta.e2e.cluster.harness.Session;
import dev.flinkdelta.e2e.cluster.harness.Shared;
import dev.flinkdelta.e2e.harness.Spark;
import dev.flinkdelta.stores.Minio;
import dev.flinkdelta.stores.Store;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The command of the distribution archive on remote stores, and where it finds credentials. */
class CommandTest {
  private static final String WRONG = "wrong-secret";

  /** The places that can hold credentials, in the order of docs/tables/storage.md. */
  enum Place {
    OPTIONS,
    FLINK,
    HADOOP,
    DEFAULT_CHAIN
  }

  @TempDir Path home;

  @Test
  void aWarehouseOnS3HasACatalogOptimizeAndVacuum() throws Exception {
    String script =
        """
        CREATE DATABASE shop;
        USE shop;
        CREATE TABLE orders (id INT, city STRING) PARTITIONED BY (city);
        INSERT INTO orders VALUES (1, 'Oslo'), (2, 'São Paulo');
        INSERT INTO orders VALUES (3, 'Oslo'), (4, 'São Paulo');
        DELETE FROM orders WHERE id = 4;
        OPTIMIZE orders;
        VACUUM orders RETAIN 0 HOURS FORCE;
        CREATE TABLE gone AS SELECT * FROM orders;
        DROP TABLE gone;
        SHOW TABLES;
        SELECT * FROM orders;""";
    Files.writeString(home.resolve("life.sql"), script);
    String warehouse = "s3://lake/command";
    String printed =
        Distribution.run(
                home,
                s3(Map.of(Place.DEFAULT_CHAIN, Minio.SECRET_KEY)),
                "sql",
                "--format=json",
                "--warehouse=" + warehouse,
                "--file=life.sql")
            .success();

    List<String> rows =
        List.of(
            "{\"id\":1,\"city\":\"Oslo\"}",
            "{\"id\":2,\"city\":\"São Paulo\"}",
            "{\"id\":3,\"city\":\"Oslo\"}");
    assertThat(printed.lines().findFirst()).hasValue("{\"table name\":\"orders\"}");
    assertThat(printed.lines().skip(1)).containsExactlyInAnyOrderElementsOf(rows);
    TableRef gone = Shared.minio().table("command/shop.db/gone");
    assertThat(gone.storage().list(gone.root())).isEmpty();
    TableRef orders = Shared.minio().table("command/shop.db/orders");
    Path copy = Folders.download(orders, home.resolve("copy"));
    assertThat(Spark.read(copy)).containsExactlyInAnyOrderElementsOf(rows);
    try (Stream<Path> files = Files.walk(copy)) {
      assertThat(files.filter(file -> file.toString().endsWith(".snappy.parquet")))
          .as("one data file for each partition")
          .hasSize(2);
    }
  }

  @Test
  void aTableOnAzureIsReachedThroughFlinksConfiguration() throws Exception {
    Store azure = Shared.azurite();
    TableRef table = create(azure.table("inspected"));
    Files.writeString(home.resolve("config.yaml"), each("%s: '%s'", azure.options()));
    Map<String, String> environment = Map.of("FLINK_CONF_DIR", home.toString());
    assertThat(Distribution.run(home, environment, "inspect", "" + table).success())
        .contains("abfss://", "Version  0");
  }

  @ParameterizedTest
  @EnumSource
  void credentialsComeBeforeWrongOnesInEveryLaterPlace(Place right) throws Exception {
    Map<Place, String> secrets = new HashMap<>();
    for (Place place : Place.values()) {
      if (place.compareTo(right) >= 0) {
        secrets.put(place, place == right ? Minio.SECRET_KEY : WRONG);
      }
    }
    assertThat(open("right-" + right, secrets).success()).contains("right-" + right);
  }

  @Test
  void wrongCredentialsAreNotPassedOverNorRepeated() throws Exception {
    Outcome outcome =
        open("wrong", Map.of(Place.FLINK, WRONG, Place.DEFAULT_CHAIN, Minio.SECRET_KEY));
    assertThat(outcome.exitCode()).isOne();
    assertThat(outcome.errors()).contains("s3a://lake/", "403").doesNotContain(WRONG);
  }

  /** Creates a table, and has the command describe it. */
  private Outcome open(String name, Map<Place, String> secrets) throws Exception {
    TableRef table = create(Shared.minio().table("credentials/" + name));
    if (!secrets.containsKey(Place.OPTIONS)) {
      return Distribution.run(home, s3(secrets), "inspect", "--verbose", table.toString());
    }
    String sql =
        """
        CREATE CATALOG c WITH ('type' = 'delta', 'warehouse' = '%s'%s);
        USE CATALOG c;
        SHOW TABLES"""
            .formatted(table.root().parent(), Session.with(keys(secrets.get(Place.OPTIONS))));
    return Distribution.run(home, s3(secrets), "sql", "-e", sql);
  }

  /** Puts secrets in their files, and returns the environment that names those. */
  private Map<String, String> s3(Map<Place, String> secrets) throws Exception {
    Map<String, String> hadoop = new HashMap<>(Shared.minio().options());
    hadoop.keySet().removeAll(keys("").keySet());
    Map<String, String> environment = new HashMap<>();
    // Even if no file were read, no request would leave this machine.
    environment.put("AWS_ENDPOINT_URL", hadoop.get("fs.s3a.endpoint"));
    environment.put("AWS_ACCESS_KEY_ID", Minio.ACCESS_KEY);
    environment.put("AWS_SECRET_ACCESS_KEY", secrets.get(Place.DEFAULT_CHAIN));
    environment.put("HADOOP_CONF_DIR", home.toString());
    environment.put("FLINK_CONF_DIR", home.toString());
    if (secrets.containsKey(Place.HADOOP)) {
      hadoop.putAll(keys(secrets.get(Place.HADOOP)));
    }
    String properties = each("<property><name>%s</name><value>%s</value></property>", hadoop);
    Files.writeString(
        home.resolve("core-site.xml"), "<configuration>" + properties + "</configuration>");
    Map<String, String> flink = new HashMap<>(Map.of("s3.path-style-access", "true"));
    if (secrets.containsKey(Place.FLINK)) {
      flink.put("s3.access-key", Minio.ACCESS_KEY);
      flink.put("s3.secret-key", secrets.get(Place.FLINK));
    }
    Files.writeString(home.resolve("config.yaml"), each("%s: '%s'", flink));
    return environment;
  }

  private static String each(String format, Map<String, String> settings) {
    return settings.entrySet().stream()
        .map(setting -> format.formatted(setting.getKey(), setting.getValue()))
        .collect(Collectors.joining("\n"));
  }

  private static Map<String, String> keys(String secret) {
    return Map.of("fs.s3a.access.key", Minio.ACCESS_KEY, "fs.s3a.secret.key", secret);
  }

  private static TableRef create(TableRef table) {
    StructType schema = StructType.of(new StructField("id", PrimitiveType.LONG, true));
    Transaction.create(table.log(), Metadata.create(schema, List.of(), Map.of())).commit();
    return table;
  }
}
