package dev.flinkdelta.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.catalogs.testing.UnityServer;
import dev.flinkdelta.e2e.cluster.harness.Checkout;
import dev.flinkdelta.e2e.cluster.harness.FlinkCluster;
import dev.flinkdelta.e2e.cluster.harness.Session;
import dev.flinkdelta.e2e.servers.Tools;
import dev.flinkdelta.metastores.Servers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Our jar shares a class path with flink-parquet, Iceberg and Paimon. All four write Zstandard, of
 * which each has its own version under the same name, so the first on the class path serves all.
 */
class NeighboursTest {
  private static final Path PARQUET = Tools.path("flink-parquet/lib").resolve("*");
  private static final Path ICEBERG = Tools.path("iceberg/lib").resolve("*");
  private static final Path PAIMON = Tools.path("paimon/lib").resolve("*");

  @TempDir Path home;

  @Test
  void theBundleComesFirstAndLendsItsHadoop() throws Exception {
    exchangeRows(
        "neighbours-bundle",
        List.of(Checkout.BUNDLE, Checkout.CATALOGS, Checkout.UNIFORM, PARQUET, ICEBERG, PAIMON));
  }

  @Test
  void theThinJarComesLast() throws Exception {
    List<Path> lib = new ArrayList<>(List.of(PAIMON, ICEBERG, PARQUET));
    lib.addAll(Checkout.thinWithHadoop());
    lib.add(Checkout.CATALOGS);
    lib.add(Checkout.UNIFORM);
    exchangeRows("neighbours-thin", lib);
  }

  private void exchangeRows(String name, List<Path> lib) throws Exception {
    try (FlinkCluster cluster =
        new FlinkCluster(name, FlinkCluster.BUILT_ON, 1, lib.toArray(Path[]::new))) {
      Session session = cluster.session().inWarehouse(home.resolve("delta"), Map.of());
      session.set("parallelism.default", 1).sql(declarations());
      List<String> rows =
          session.sql(
              "INSERT INTO t VALUES (1, 'delta')",
              """
              EXECUTE STATEMENT SET BEGIN
                INSERT INTO files SELECT id + 1, 'parquet' FROM t;
                INSERT INTO iceberg.db.t SELECT id + 2, 'iceberg' FROM t;
                INSERT INTO paimon.db.t SELECT id + 3, 'paimon' FROM t;
              END""",
              """
              INSERT INTO t SELECT * FROM files
              UNION ALL SELECT * FROM iceberg.db.t UNION ALL SELECT * FROM paimon.db.t""",
              "SELECT * FROM t");
      assertThat(rows).containsExactlyInAnyOrder("1,delta", "2,parquet", "3,iceberg", "4,paimon");
      readUniFormWithIceberg(session);
      writeThroughEachMetastore(session, name.replace('-', '_'));
    }
  }

  private void readUniFormWithIceberg(Session session) throws Exception {
    List<String> rows =
        session.sql(
"""
CREATE TABLE u (id INT, name STRING) WITH ('table-path' = 'file://%s/iceberg/db/u',
  'delta.enableIcebergCompatV2' = 'true', 'delta.universalFormat.enabledFormats' = 'iceberg')"""
                .formatted(home),
            "INSERT INTO u SELECT * FROM t WHERE id = 1",
            "SELECT * FROM iceberg.db.u");
    assertThat(rows).containsExactly("1,delta");
  }

  private void writeThroughEachMetastore(Session session, String database) throws Exception {
    try (UnityServer unity = new UnityServer(home.resolve("unity"))) {
      Map<String, Map<String, String>> catalogs =
          Map.of("unity", unity.oauthOptions(), "hive", hiveOptions(), "glue", glueOptions());
      StringJoiner inserts = new StringJoiner("; ", "EXECUTE STATEMENT SET BEGIN ", "; END");
      StringJoiner query = new StringJoiner(" UNION ALL ");
      for (String catalog : catalogs.keySet()) {
        String table = catalog + "." + database + ".t";
        session.sql(
            UnityServer.createCatalog(catalog, catalogs.get(catalog)),
            "CREATE DATABASE " + catalog + "." + database,
            "CREATE TABLE " + table + " (id INT, name STRING)");
        inserts.add("INSERT INTO %s SELECT id, '%s' FROM iceberg.db.t".formatted(table, catalog));
        query.add("SELECT * FROM " + table);
      }
      assertThat(session.sql(inserts.toString(), query.toString()))
          .containsExactlyInAnyOrder("3,unity", "3,hive", "3,glue");
    }
  }

  private Map<String, String> hiveOptions() throws Exception {
    String uri = "thrift://127.0.0.1:" + Servers.hive();
    return Map.of("catalog-type", "hive", "uri", uri, "warehouse", home + "/hive");
  }

  private Map<String, String> glueOptions() throws Exception {
    return Map.ofEntries(
        Map.entry("catalog-type", "glue"),
        Map.entry("region", "eu-west-1"),
        Map.entry("uri", "http://127.0.0.1:" + Servers.moto()),
        Map.entry("warehouse", home + "/glue"),
        Map.entry("fs.s3a.access.key", "dummy"),
        Map.entry("fs.s3a.secret.key", "dummy"));
  }

  private String[] declarations() {
    return Stream.of(
            "CREATE TABLE t $COLUMNS WITH ('delta.parquet.compression.codec' = 'zstd')",
            """
            CREATE TEMPORARY TABLE files $COLUMNS WITH ('connector' = 'filesystem',
              'path' = '$HOME/files', 'format' = 'parquet', 'parquet.compression' = 'ZSTD')""",
            """
            CREATE CATALOG iceberg
            WITH ('type' = 'iceberg', 'catalog-type' = 'hadoop', 'warehouse' = '$HOME/iceberg')""",
            "CREATE DATABASE iceberg.db",
            "CREATE TABLE iceberg.db.t $COLUMNS WITH ('write.parquet.compression-codec' = 'zstd')",
            "CREATE CATALOG paimon WITH ('type' = 'paimon', 'warehouse' = '$HOME/paimon')",
            "CREATE DATABASE paimon.db",
            "CREATE TABLE paimon.db.t $COLUMNS WITH ('file.compression' = 'zstd')")
        .map(sql -> sql.replace("$COLUMNS", "(id INT, name STRING)"))
        .map(sql -> sql.replace("$HOME", "file://" + home))
        .toArray(String[]::new);
  }
}
