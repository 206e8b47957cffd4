package dev.flinkdelta.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.catalogs.testing.Reply;
import dev.flinkdelta.catalogs.testing.Request;
import dev.flinkdelta.catalogs.testing.UnityServer;
import dev.flinkdelta.catalogs.testing.UnityTestTables;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.ReadableFile;
import dev.flinkdelta.core.testing.Logs;
import dev.flinkdelta.table.DeltaSql;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.http.apache.ApacheHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.model.Credentials;

/** Tables that can be reached only with the credentials that Unity Catalog vends. */
class UnityCredentialsTest {
  @TempDir Path folder;
  private final List<String> vended = new CopyOnWriteArrayList<>();
  private final Set<String> expired = ConcurrentHashMap.newKeySet();

  private volatile boolean expiresAtCommits = true;

  @Test
  void rowsLandOnceOnS3ThoughTheCredentialExpiresAtEachCommit() throws Exception {
    try (Minio minio = new Minio(folder);
        HttpProxy store = new HttpProxy(minio.port());
        StsClient sts = sts(minio);
        UnityServer unity = new UnityServer(Location.parse("s3://lake/managed"))) {
      // MinIO's sessions last 15 minutes at least, so the proxy ends them, with S3's status.
      store.refusesSigner = signer -> expired.stream().anyMatch(signer::contains);
      unity.intercept(
          (request, answer) -> {
            if (request.isCommit() && expiresAtCommits) {
              expired.addAll(vended);
            }
            return withKeys(request, answer.get(), () -> session(sts));
          });
      Map<String, String> options = unity.options();
      options.putAll(minio.options(store.port()));
      options.put("fs.s3a.secret.key", "not the one");
      TableEnvironment env = TableEnvironment.create(EnvironmentSettings.inBatchMode());
      env.getConfig().set("parallelism.default", "1").set("table.dml-sync", "true");

      for (String statement :
          List.of(
              UnityServer.createCatalog("u", options),
              "USE CATALOG u",
              "CREATE TABLE t AS SELECT 1 AS id",
              "INSERT INTO t VALUES (2), (3)",
              "DELETE FROM t WHERE id = 2",
              "ALTER TABLE t SET ('delta.checkpointInterval' = '1')",
              "CREATE OR REPLACE TABLE e LOCATION 's3://lake/outside' AS SELECT * FROM t",
              "INSERT INTO e VALUES (4)",
              "CREATE TABLE delta.`" + folder.resolve("local") + "` DEEP CLONE e",
              "CREATE TABLE back DEEP CLONE delta.`" + folder.resolve("local") + "`")) {
        // Flink's other way to create a table from a query looks at the location first.
        env.getConfig()
            .set("table.rtas-ctas.atomicity-enabled", "" + !statement.contains("LOCATION"));
        DeltaSql.execute(env, statement).await();
      }

      assertThat(DeltaSql.execute(env, "SELECT * FROM e INTERSECT SELECT * FROM back").collect())
          .toIterable()
          .containsExactlyInAnyOrder(Row.of(1), Row.of(3), Row.of(4));
      assertThatThrownBy(
              () ->
                  DeltaSql.execute(
                      env,
                      "CREATE TABLE delta.`" + folder.resolve("shallow") + "` SHALLOW CLONE e"))
          .hasMessageContaining("Use DEEP CLONE");
      assertThat(unity.load("default", "t").path("commits")).as("unpublished").isEmpty();
      assertThat(expired).hasSizeGreaterThan(1);

      assertAStreamLandsOnce(options, store);

      TableRef table = UnityTestTables.managed(options).table();
      Location file = table.log().commitFile(0);
      try (ReadableFile open = table.storage().open(file)) {
        expired.addAll(vended);
        byte[] first = new byte[1];
        open.readFully(0, first, 0, 1);
        assertThat(first).containsExactly('{');
      }
    }
  }

  /** A data file that is open when its credential ends fails the task, which then starts again. */
  private void assertAStreamLandsOnce(Map<String, String> options, HttpProxy store)
      throws Exception {
    TableEnvironment env = TableEnvironment.create(EnvironmentSettings.inStreamingMode());
    env.getConfig()
        .set("parallelism.default", "1")
        .set("restart-strategy.type", "fixed-delay")
        .set("restart-strategy.fixed-delay.attempts", "5")
        .set("restart-strategy.fixed-delay.delay", "10 ms")
        .set("execution.checkpointing.interval", "200 ms");
    expiresAtCommits = false;
    AtomicInteger uploads = new AtomicInteger();
    store.before =
        request -> {
          boolean expires = request.matches("PUT .*\\.parquet.*") && uploads.incrementAndGet() == 2;
          return expires && expired.addAll(vended) ? 400 : 0;
        };
    env.executeSql(UnityServer.createCatalog("u", options));
    // The last row has a partition of its own, so a second file comes even without a checkpoint.
    env.executeSql("CREATE TABLE u.`default`.s (id INT, p INT) PARTITIONED BY (p)");
    env.executeSql(
        """
        CREATE TABLE numbers (id INT) WITH ('connector' = 'datagen', 'rows-per-second' = '50',
          'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '200')
        """);

    env.executeSql("INSERT INTO u.`default`.s SELECT id, id / 200 FROM numbers").await();

    assertThat(uploads).hasValueGreaterThan(2);
    assertThat(
            env.executeSql("SELECT id FROM u.`default`.s /*+ OPTIONS('mode' = 'batch') */")
                .collect())
        .toIterable()
        .containsExactlyInAnyOrderElementsOf(
            IntStream.rangeClosed(1, 200).mapToObj(Row::of).toList());
  }

  @Test
  void aVendedSasTokenReachesAzure() throws Exception {
    try (Azurite azurite = new Azurite(folder);
        UnityServer unity = new UnityServer(Location.parse(azurite.root() + "/managed"))) {
      unity.intercept(
          (request, answer) ->
              withKeys(request, answer.get(), () -> Map.of("azure.sas-token", azurite.sasToken())));
      Map<String, String> options = unity.options();
      options.putAll(azurite.options(Map.of()));

      Logs.append(UnityTestTables.managed(options), 1);

      assertThat(Logs.paths(UnityTestTables.find(options))).containsExactly("f1");
    }
  }

  @Test
  void aVendedTokenReachesGcsAndIsRenewedWhenItExpires() throws Exception {
    try (Gcs gcs = new Gcs();
        UnityServer unity = new UnityServer(Location.parse(gcs.root() + "/managed"))) {
      gcs.acceptsToken = token -> vended.contains(token) && !expired.contains(token);
      Supplier<Map<String, String>> newToken =
          () -> {
            String token = "ya29." + UUID.randomUUID();
            vended.add(token);
            return Map.of("gcs.oauth-token", token);
          };
      unity.intercept(
          (request, answer) -> {
            if (request.isCommit()) {
              expired.addAll(vended);
            }
            return withKeys(request, answer.get(), newToken);
          });
      Map<String, String> options = unity.options();
      options.putAll(gcs.anonymousOptions());

      Logs.append(UnityTestTables.managed(options), 2);

      assertThat(Logs.paths(UnityTestTables.find(options))).containsExactlyInAnyOrder("f1", "f2");
      assertThat(expired).hasSizeGreaterThan(1);
    }
  }

  private static Reply withKeys(Request request, Reply reply, Supplier<Map<String, String>> keys) {
    if (request.path().endsWith("credentials")
        && reply.body().at("/storage-credentials/0") instanceof ObjectNode credential) {
      credential.put("expiration-time-ms", Instant.now().plusSeconds(900).toEpochMilli());
      credential.set("config", Json.object(keys.get()));
    }
    return reply;
  }

  private Map<String, String> session(StsClient sts) {
    Credentials keys =
        sts.assumeRole(role -> role.roleArn("arn:aws:iam::0:role/any").roleSessionName("unity"))
            .credentials();
    vended.add(keys.accessKeyId());
    return Map.of(
        "s3.access-key-id", keys.accessKeyId(),
        "s3.secret-access-key", keys.secretAccessKey(),
        "s3.session-token", keys.sessionToken());
  }

  private static StsClient sts(Minio minio) {
    return StsClient.builder()
        .endpointOverride(URI.create("http://127.0.0.1:" + minio.port()))
        .region(Region.US_EAST_1)
        .httpClientBuilder(ApacheHttpClient.builder())
        .credentialsProvider(
            StaticCredentialsProvider.create(
                AwsBasicCredentials.create(Minio.ACCESS_KEY, Minio.SECRET_KEY)))
        .build();
  }
}
