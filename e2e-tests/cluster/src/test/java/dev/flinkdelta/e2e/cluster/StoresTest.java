package dev.flinkdelta.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.e2e.cluster.harness.Checkout;
import dev.flinkdelta.e2e.cluster.harness.FlinkCluster;
import dev.flinkdelta.e2e.cluster.harness.Folders;
import dev.flinkdelta.e2e.cluster.harness.Session;
import dev.flinkdelta.e2e.cluster.harness.Shared;
import dev.flinkdelta.e2e.harness.Spark;
import dev.flinkdelta.stores.Azurite;
import dev.flinkdelta.stores.Gcs;
import dev.flinkdelta.stores.Hdfs;
import dev.flinkdelta.stores.Store;
import dev.flinkdelta.stores.TokenIssuer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The shaded jars reach each store from a real cluster. */
class StoresTest {
  @TempDir Path copy;

  @Test
  void theBundleReachesS3WithAProviderNamedAsAwsNamesIt() throws Exception {
    Store s3 = Shared.minio();
    Map<String, String> options = new HashMap<>(s3.options());
    options.put(
        "fs.s3a.aws.credentials.provider",
        "software.amazon.awssdk.auth.credentials.SystemPropertyCredentialsProvider,"
            + "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider");
    String root = s3.root().replace("s3a:", "s3:");
    check(s3, Shared.flink().session().inWarehouse(root + "/stores", options));
  }

  @Test
  void theBundleReachesAzure() throws Exception {
    try (Store azure = new Azurite(Checkout.serverFolder("azurite"))) {
      check(azure, Shared.flink());
    }
  }

  @Test
  void theBundleReachesAzureOverTlsWithAKeyASasTokenOrOauth() throws Exception {
    Azurite azure = Shared.azurite();
    String warehouse = azure.root() + "/stores";
    assertThat(warehouse).startsWith("abfss://");
    Session withKey = Shared.flink().session().inWarehouse(warehouse, azure.options());
    withKey.sql("CREATE TABLE t (name STRING)", "INSERT INTO t VALUES ('key')");
    Shared.flink()
        .session()
        .inWarehouse(warehouse, azure.options(azure.sasCredentials()))
        .sql("INSERT INTO t SELECT name || ', then SAS' FROM t");
    try (TokenIssuer issuer = new TokenIssuer()) {
      Shared.flink()
          .session()
          .inWarehouse(warehouse, azure.options(issuer.credentials()))
          .sql("INSERT INTO t SELECT name || ', then OAuth' FROM t WHERE name <> 'key'");
    }
    assertThat(withKey.sql("SELECT * FROM t"))
        .containsExactlyInAnyOrder("key", "key, then SAS", "key, then SAS, then OAuth");
  }

  @Test
  void bothJarsReachHdfs() throws Exception {
    Path[] lib = Checkout.thinWithHadoop().toArray(Path[]::new);
    try (Store hdfs = new Hdfs(Checkout.serverFolder("hdfs"));
        FlinkCluster withHadoop = new FlinkCluster("flink-thin", FlinkCluster.BUILT_ON, 1, lib)) {
      check(hdfs, withHadoop);
      Session bundled = Shared.flink().session().inWarehouse(hdfs.root() + "/stores", Map.of());
      assertThat(bundled.sql("INSERT INTO t VALUES (3, 'c')", "SELECT * FROM t"))
          .containsExactlyInAnyOrder("1,new", "2,b", "3,c");
    }
  }

  @Test
  void theBundleReachesGcsBesideGooglesJar() throws Exception {
    Path[] lib = {Checkout.BUNDLE, Gcs.connector()};
    try (Store gcs = new Gcs();
        FlinkCluster cluster = new FlinkCluster("flink-gcs", FlinkCluster.BUILT_ON, 1, lib)) {
      check(gcs, cluster);
    }
  }

  @Test
  void withoutGooglesJarTheErrorSaysWhereToPutIt() throws Exception {
    try (Store gcs = new Gcs()) {
      FlinkCluster cluster = Shared.flink();
      assertThatThrownBy(() -> check(gcs, cluster))
          .hasStackTraceContaining(Gcs.connector().getFileName().toString())
          .hasStackTraceContaining("Flink's lib folder");
    }
  }

  private void check(Store store, FlinkCluster cluster) throws Exception {
    check(store, cluster.session().inWarehouse(store.root() + "/stores", store.options()));
  }

  private void check(Store store, Session session) throws Exception {
    session.sql(
        "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, name STRING)",
        "INSERT INTO t VALUES (1, 'a'), (2, 'b')",
        "INSERT INTO t VALUES (1, 'new')");
    assertThat(session.sql("SELECT * FROM t")).containsExactlyInAnyOrder("1,new", "2,b");
    assertThat(Spark.read(Folders.download(store.table("stores/t"), copy)))
        .containsExactlyInAnyOrder("{\"id\":1,\"name\":\"new\"}", "{\"id\":2,\"name\":\"b\"}");
  }
}
