package dev.flinkdelta.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.catalogs.testing.UnityServer;
import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Kernel;
import dev.flinkdelta.e2e.harness.Spark;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.sink.DeltaSink;
import dev.flinkdelta.sink.DeltaSinkBuilder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Mirrors records that real databases sent, and has other engines read the tables. */
@Tag("slow")
@ExtendWith(TestCluster.class)
class MirrorSparkTest {
  private static final Path CAPTURED =
      Path.of(System.getProperty("project.root"), "flink-delta-sink/src/test/resources/debezium");

  @TempDir Path folder;
  private final Flink flink = Flink.batch();

  private static DeltaSinkBuilder<String> sink(String path) {
    return DeltaSink.<String>forDebezium(
            path, line -> line.split("\t", -1)[0], line -> line.split("\t", -1)[1])
        .option("sink.tables.rename", "later2=later");
  }

  private static void mirror(DeltaSinkBuilder<String> sink, List<String> lines) throws Exception {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    env.fromData(lines).sinkTo(sink.build());
    env.execute();
  }

  /** Mirrors MySQL's records in two jobs, of which the second renames and drops columns. */
  private static void mirrorMysql(DeltaSinkBuilder<String> sink) throws Exception {
    List<String> lines = Files.readAllLines(CAPTURED.resolve("mysql.tsv"));
    int rename = 0;
    while (!lines.get(rename).contains("rename column")) {
      rename++;
    }
    mirror(sink, lines.subList(0, rename));
    mirror(sink, lines.subList(rename, lines.size()));
  }

  @Test
  void sparkReadsTheTablesAndTravelsToACut() throws Exception {
    mirrorMysql(sink(folder.toString()).option("delta.enableChangeDataFeed", "true"));
    mirror(
        sink(folder.toString()).option("sink.dead-letter-path", folder + "/dead"),
        Files.readAllLines(CAPTURED.resolve("postgres.tsv")));

    for (String name :
        List.of("shop.db/types", "shop.db/docs", "postgres.db/types", "postgres.db/docs")) {
      Path table = folder.resolve(name);
      assertThat(Spark.read(table))
          .isNotEmpty()
          .containsExactlyInAnyOrderElementsOf(flink.read(table));
    }
    Path docs = folder.resolve("shop.db/docs");
    assertThat(Spark.sql("SELECT id, n, body2 FROM " + Spark.name(docs) + " ORDER BY id"))
        .containsExactly(
            "{\"id\":1,\"n\":6,\"body2\":\"x\"}", "{\"id\":99,\"n\":99,\"body2\":null}");
    assertThat(Spark.read(folder.resolve("shop.db/later"))).isEmpty();
    assertThat(
            Spark.sql(
                "SELECT table_version FROM %s WHERE cut_id = 1 AND table_name = 'docs'"
                    .formatted(Spark.name(folder.resolve("shop.db/_flink_cuts")))))
        .containsExactly("{\"table_version\":1}");
    flink.sql("CREATE CATALOG lake WITH ('type' = 'delta', 'warehouse' = '" + folder + "')");
    assertThat(Spark.read(docs, 1))
        .anyMatch(row -> row.contains("\"extra\":\"hi\""))
        .containsExactlyInAnyOrderElementsOf(flink.sql("SELECT * FROM lake.`shop@cut1`.docs"));
  }

  @Test
  void tablesAndCutsGoThroughACatalogThatRatifiesCommits() throws Exception {
    try (UnityServer server = new UnityServer(folder.resolve("managed"))) {
      mirrorMysql(sink("*").catalog(server.oauthOptions()));
      flink.sql(UnityServer.createCatalog("u", server.oauthOptions()));

      assertThat(Kernel.read(server, "shop", "docs"))
          .hasSize(2)
          .containsExactlyInAnyOrderElementsOf(flink.sql("SELECT * FROM u.`shop@cut`.docs"));
      assertThat(flink.sql("SELECT body FROM u.`shop@cut1`.docs"))
          .containsExactly("{\"body\":\"x\"}");

      String catalog =
          server.oauthOptions().entrySet().stream()
              .map(option -> ", 'catalog.%s' = '%s'".formatted(option.getKey(), option.getValue()))
              .collect(Collectors.joining());
      flink.sql(
          "CREATE TEMPORARY TABLE changes (record STRING) WITH ('connector' = 'delta', 'table-path' = 'ods', 'sink.records' = 'debezium-json', 'sink.tables.primary-key' = 'id'"
              + catalog
              + ")",
          "INSERT INTO changes VALUES ('{\"op\":\"c\",\"after\":{\"id\":7},\"source\":{\"db\":\"x\",\"table\":\"t\"}}')");
      assertThat(flink.sql("SELECT id FROM u.`ods@cut`.t")).containsExactly("{\"id\":7}");
    }
  }
}
