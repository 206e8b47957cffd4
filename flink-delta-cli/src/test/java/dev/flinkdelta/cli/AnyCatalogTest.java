package dev.flinkdelta.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.catalogs.testing.UnityServer;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.metastore.TableName;
import dev.flinkdelta.sharing.internal.server.SharingServer;
import dev.flinkdelta.sink.DeltaSink;
import dev.flinkdelta.sink.DeltaSinkBuilder;
import dev.flinkdelta.source.DeltaSource;
import dev.flinkdelta.table.DeltaSql;
import dev.flinkdelta.table.DeltaTable;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The builders, the command and the sharing server, on tables that they know only by name. */
@Tag("slow")
class AnyCatalogTest {
  private static final RowType ROWS =
      RowType.of(new LogicalType[] {new IntType(false), new IntType()}, new String[] {"id", "v"});

  @TempDir Path folder;
  private UnityServer unity;
  private Map<String, String> catalog;

  @BeforeEach
  void startUnity() throws IOException {
    unity = new UnityServer(folder.resolve("managed"));
    catalog = unity.options();
  }

  @AfterEach
  void stopUnity() {
    unity.close();
  }

  private String catalogFile() throws IOException {
    return Files.writeString(folder.resolve("c.yaml"), Json.write(Json.object(catalog))).toString();
  }

  private List<String> sql(String script) throws IOException {
    return Run.of("sql", "--catalog", catalogFile(), "--format", "json", "-e", script).lines();
  }

  private DeltaSinkBuilder<RowData> sink(String name) {
    return DeltaSink.forRowData(name, ROWS).catalog(catalog);
  }

  private static void write(DeltaSinkBuilder<RowData> sink, int id, int value) throws Exception {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(1);
    List<RowData> rows = List.of(GenericRowData.of(id, value));
    env.fromData(rows, InternalTypeInfo.of(ROWS)).sinkTo(sink.build());
    env.execute();
  }

  private List<String> read(String name) throws Exception {
    DeltaSource source = DeltaSource.forBoundedRowData(name).catalog(catalog).build();
    return StreamExecutionEnvironment.createLocalEnvironment(1)
        .fromSource(source, WatermarkStrategy.noWatermarks(), name)
        .map(row -> row.getInt(0) + "=" + row.getInt(1))
        .executeAndCollect(10);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theBuildersAndTheCommandShareTheirTables(boolean inUnity) throws Exception {
    if (!inUnity) {
      catalog = Map.of("warehouse", folder.resolve("warehouse").toString());
    }
    sql("CREATE DATABASE db");

    write(sink("db.t").primaryKey("id"), 1, 5);
    sql("ALTER TABLE db.t SET ('sink.ordering-column' = 'v', 'sink.parallelism' = '1')");
    write(sink("`db`.T"), 1, 4);
    unity.keepCommitsUnpublished();
    write(sink("db.t"), 2, 7);

    assertThat(read("db.t")).containsExactlyInAnyOrder("1=5", "2=7");
    assertThat(sql("SELECT SUM(v) AS n FROM db.t")).containsExactly("{\"n\":12}");
    assertThat(Run.of("inspect", "db.t", "--catalog", catalogFile()).out())
        .contains("2 live", inUnity ? "left to the table's catalog" : "Nothing needs doing");
  }

  @Test
  void clonesGoIntoAndOutOfUnity() throws Exception {
    Path outside = folder.resolve("outside");
    sql("CREATE TABLE t (id INT NOT NULL, v INT)");
    write(sink("t"), 1, 5);
    unity.keepCommitsUnpublished();
    write(sink("t"), 2, 7);

    sql(
        """
        CREATE TABLE linked SHALLOW CLONE t VERSION AS OF 1 LOCATION '%s';
        CREATE TABLE managed DEEP CLONE linked;
        CREATE OR REPLACE TABLE managed DEEP CLONE t"""
            .formatted(outside));

    assertThat(read("managed")).containsExactlyInAnyOrder("1=5", "2=7");
    assertThat(read("linked")).containsExactly("1=5");
    assertThat(Run.of("inspect", outside.toString(), "--verify").out())
        .contains("Nothing is missing");
    assertThat(Run.of("inspect", "t", "--verify", "--catalog", catalogFile()).out())
        .contains("3 commits, 2 data files", "Nothing is missing");
    sql("CREATE TABLE delta.`%s2` CLONE linked".formatted(outside));
    assertThat(
            Run.of(
                    "sql",
                    "--catalog",
                    catalogFile(),
                    "-e",
                    "ALTER TABLE linked SET LOCATION '%s2'".formatted(outside))
                .err())
        .contains("never moves a name");
  }

  @Test
  void jsonRecordsAddTheirColumnsToTheCatalog() throws Exception {
    sql("CREATE TABLE j (id BIGINT)");
    StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(1);
    env.fromData("{\"id\":1,\"city\":\"Oslo\"}")
        .sinkTo(DeltaSink.forJson(unity.catalog() + ".default.j").catalog(catalog).build());
    env.execute();

    assertThat(sql("SELECT * FROM j")).containsExactly("{\"id\":1,\"city\":\"Oslo\"}");
    assertThat(unity.load("default", "j").at("/metadata/columns").findValuesAsText("name"))
        .containsExactly("id", "city");
  }

  @Test
  void mistakesAreRefusedByNameAndCreateNothing() throws IOException {
    catalog = Map.of("warehouse", folder.toString());

    assertThatThrownBy(() -> read("t")).hasMessageContaining("has no table default.t");
    assertThatThrownBy(() -> read("/data/t")).hasMessageContaining("Write 'database.table'");
    assertThatThrownBy(DeltaSink.forJson("t").catalog(catalog)::build)
        .hasMessageContaining("has no table default.t");
    assertThatThrownBy(sink("db.t")::build).hasMessageContaining("no database `db`");
    assertThatThrownBy(sink("db.t").routeBy(row -> "a")::build)
        .hasMessageContaining("name of a database");
    assertThatThrownBy(sink("t").option("sink.parallelism", "2")::build)
        .hasMessageContaining("is for SQL");
    assertThatThrownBy(sink("t").catalog(Map.of("warehous", "x"))::build)
        .hasMessageContaining("Unknown catalog option 'warehous'");
    assertThat(new TableName(catalog, "t", Map.of()).find()).isEmpty();
    assertThat(Run.of("inspect", "t", "--catalog", catalogFile(), "-w", "x").error())
        .contains("cannot go with --warehouse");

    catalog = unity.options();
    catalog.put("token", "hush-wrong");
    Run refused = Run.of("sql", "--verbose", "--catalog", catalogFile(), "-e", "SHOW TABLES");
    assertThat(refused.exit()).isOne();
    assertThat(refused.err()).contains("Unity").doesNotContain("hush");
  }

  @Test
  void deltaTableAndProceduresTakeTheNameAndACopyByPathSaysToUseIt() throws Exception {
    TableEnvironment env = TableEnvironment.create(EnvironmentSettings.inBatchMode());
    env.executeSql(UnityServer.createCatalog("u", catalog));
    env.executeSql("CREATE TABLE u.`default`.t (id INT NOT NULL, v INT)");
    write(sink("t"), 1, 1);
    DeltaTable table = DeltaTable.forName(env, "u.default.t");

    table.update(Map.of("v", "v + 1")).await();
    assertThat(table.toTable().execute().collect()).toIterable().containsExactly(Row.of(1, 2));
    env.executeSql("CALL u.sys.restore('default.t', 1)").await();
    assertThat(read("t")).containsExactly("1=1");

    env.executeSql("CREATE TEMPORARY TABLE twin LIKE u.`default`.t");
    for (String use : List.of("SELECT * FROM twin", "INSERT INTO twin VALUES (2, 2)")) {
      assertThatThrownBy(() -> DeltaSql.execute(env, use).await())
          .hasStackTraceContaining("use the table's name");
    }
  }

  @Test
  void theSharingServerSeesUnpublishedCommitsAndFollowsTheName() throws Exception {
    Path config =
        Files.writeString(
            folder.resolve("server.yaml"),
            """
            host: 127.0.0.1
            port: 0
            auditLog: audit.jsonl
            authorization: {bearerToken: open}
            catalog: %s
            shares: [{name: s, schemas: [{name: d, tables: [
              {name: whole, catalogTable: t}, {name: part, catalogTable: t, view: {columns: [id]}}]}]}]
            """
                .formatted(Json.write(Json.object(catalog))));
    try (SharingServer server = SharingServer.start(config)) {
      assertThat(server.warnings()).hasSize(2).allMatch(line -> line.contains("no table"));
      sql("CREATE TABLE t (id INT NOT NULL, v INT)");
      unity.keepCommitsUnpublished();
      write(sink("t"), 1, 1);
      write(sink("t"), 2, 2);

      assertThat(unity.load("default", "t").path("commits")).hasSize(2);
      assertThat(sharedFiles(server, "whole")).hasSize(2).allMatch(f -> f.startsWith("PAR1"));
      assertThat(sharedFiles(server, "part")).hasSize(2);

      unity.intercept((request, answer) -> answer.get());
      sql("DROP TABLE t");
      write(sink("t"), 3, 3);
      assertThat(sharedFiles(server, "whole")).hasSize(1).allMatch(f -> f.startsWith("PAR1"));
      assertThat(sharedFiles(server, "part")).hasSize(1);
    }
    unity.close();
    assertThat(Run.of("share", "list-recipients", "--config", config.toString()).lines()).isEmpty();
  }

  /** Returns the content of each file of a shared table. */
  private static List<String> sharedFiles(SharingServer server, String table) {
    URI query = URI.create(server.endpoint() + "/shares/s/schemas/d/tables/" + table + "/query");
    return send(HttpRequest.newBuilder(query)
            .header("Authorization", "Bearer open")
            .header(
                "delta-sharing-capabilities",
                "responseformat=delta;readerfeatures=deletionvectors,columnmapping")
            .POST(HttpRequest.BodyPublishers.ofString("{}")))
        .lines()
        .map(line -> Json.parse(line).at("/file/deltaSingleAction/add/path"))
        .filter(JsonNode::isTextual)
        .map(url -> send(HttpRequest.newBuilder(URI.create(url.asText()))))
        .toList();
  }

  private static String send(HttpRequest.Builder request) {
    HttpResponse<String> response =
        HttpClient.newHttpClient()
            .sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
            .join();
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return response.body();
  }
}
