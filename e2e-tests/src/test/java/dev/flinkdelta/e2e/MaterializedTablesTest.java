package dev.flinkdelta.e2e;

import static dev.flinkdelta.e2e.harness.Waits.await;
import static dev.flinkdelta.e2e.harness.Waits.awaitRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.catalogs.testing.UnityServer;
import dev.flinkdelta.core.internal.log.Consumers;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Gateway;
import dev.flinkdelta.e2e.harness.Kernel;
import dev.flinkdelta.e2e.harness.Spark;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.table.internal.definition.MaterializedDefinition;
import dev.flinkdelta.table.internal.session.Failures;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.table.catalog.CatalogMaterializedTable.RefreshStatus;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Flink's materialized tables, through its SQL gateway. */
@Tag("slow")
@ExtendWith(TestCluster.class)
class MaterializedTablesTest {
  private static final String CONTINUOUS =
      "CREATE MATERIALIZED TABLE m %s FRESHNESS = INTERVAL '1' SECOND AS %s";
  private static final AtomicInteger CATALOGS = new AtomicInteger();
  private static Gateway gateway;

  @TempDir Path warehouse;

  /** The same catalog, through DeltaSql and without the gateway. */
  private Flink direct;

  @BeforeAll
  static void startGateway(@TempDir Path folder) throws Exception {
    gateway = new Gateway(folder);
  }

  @AfterAll
  static void stopGateway() {
    gateway.close();
  }

  @BeforeEach
  void createSales() {
    String catalog = "lake" + CATALOGS.incrementAndGet();
    gateway.useCatalog(catalog, Map.of("warehouse", warehouse.toString()));
    direct = Flink.batch();
    direct.sql(
        "CREATE CATALOG %s WITH ('type' = 'delta', 'warehouse' = '%s')"
            .formatted(catalog, warehouse),
        "USE CATALOG " + catalog,
        "CREATE TABLE sales (shop STRING NOT NULL, amount INT, dt STRING)",
        "INSERT INTO sales VALUES ('a', 1, 'd1'), ('b', 2, 'd1'), ('a', 3, 'd2')");
  }

  @Test
  void continuousTotalsAreSuspendedResumedRedefinedAndDropped() throws Exception {
    gateway.sql(
        CONTINUOUS.formatted(
            "(PRIMARY KEY (shop) NOT ENFORCED) COMMENT 'Totals'",
            "SELECT shop, SUM(amount) AS total FROM sales GROUP BY shop"));
    awaitRows(table(), 2);

    gateway.sql("ALTER MATERIALIZED TABLE m SUSPEND");
    assertThat(definition().status()).isEqualTo(RefreshStatus.SUSPENDED);
    await(MaterializedTablesTest::runningJobs, List.of());
    direct.sql("INSERT INTO sales VALUES ('a', 10, 'd3'), ('c', 5, 'd3')");
    gateway.sql("ALTER MATERIALIZED TABLE m RESUME");
    awaitRows(table(), 3);
    // A checkpoint between two input files commits every key, but not yet every total.
    await(() -> sorted(gateway.sql("SELECT * FROM m")), List.of("a,14", "b,2", "c,5"));
    assertThat(direct.sql("DESCRIBE HISTORY m")).noneMatch(row -> row.contains("TRUNCATE"));

    gateway.sql(
        """
        ALTER MATERIALIZED TABLE m AS SELECT shop, SUM(amount) AS total, COUNT(*) AS n
        FROM sales WHERE shop <> 'b' GROUP BY shop""");
    awaitRows(table(), 2);
    await(
        () -> sorted(Spark.read(warehouse.resolve("m"))),
        List.of("{\"shop\":\"a\",\"total\":14,\"n\":3}", "{\"shop\":\"c\",\"total\":5,\"n\":1}"));
    assertThat(gateway.sql("SHOW MATERIALIZED TABLES")).containsExactly("m");
    assertThat(gateway.sql("SHOW CREATE MATERIALIZED TABLE m").get(0))
        .contains("Totals", "INTERVAL '1' SECOND", "CONTINUOUS", "COUNT(*)");

    gateway.sql("DROP MATERIALIZED TABLE m");
    await(MaterializedTablesTest::runningJobs, List.of());
    assertThat(gateway.sql("SHOW TABLES")).containsExactly("sales");
  }

  @Test
  void appendedRowsComeOnceThroughABadQueryANewQueryAndALostJob() throws Exception {
    String columns = "CAST(shop AS VARCHAR(5)) AS shop, 'x' AS tag, amount";
    gateway.sql(
        "CREATE VIEW v AS SELECT * FROM sales",
        CONTINUOUS.formatted("", "SELECT " + columns + " FROM v"));
    awaitRows(table(), 3);

    assertRefused(
        "ALTER MATERIALIZED TABLE m AS SELECT "
            + columns
            + ", COUNT(*) AS n FROM v GROUP BY shop, amount",
        "doesn't support consuming update changes");
    direct.sql("INSERT INTO sales VALUES ('c', 4, 'd2')");
    awaitRows(table(), 4);
    assertThat(table().log().latest().schema().names()).containsExactly("shop", "tag", "amount");

    gateway.sql("ALTER MATERIALIZED TABLE m AS SELECT " + columns + ", dt FROM v WHERE amount > 1");
    awaitRows(table(), 3);
    TestCluster.miniCluster().cancelJob(runningJobs().get(0)).get();
    await(MaterializedTablesTest::runningJobs, List.of());
    direct.sql("INSERT INTO sales VALUES ('d', 5, 'd2')");
    gateway.sql("ALTER MATERIALIZED TABLE m RESUME");
    awaitRows(table(), 4);

    assertThat(gateway.sql("SELECT * FROM m"))
        .containsExactlyInAnyOrder("b,x,2,d1", "a,x,3,d2", "c,x,4,d2", "d,x,5,d2");
  }

  @Test
  void oldRowsStayWhenTheInputGoesOnWhereItStopped() throws Exception {
    String from = " FROM sales /*+ OPTIONS('consumer-id' = 'm') */";
    gateway.sql(CONTINUOUS.formatted("", "SELECT amount" + from));
    Consumers consumers = new Consumers(TableRef.of(warehouse.resolve("sales").toString()));
    await(() -> consumers.find("m").map(c -> c.next().version()).orElse(0L), 2L);

    gateway.sql("ALTER MATERIALIZED TABLE m AS SELECT amount, shop" + from);
    direct.sql("INSERT INTO sales VALUES ('c', 4, 'd2')");

    awaitRows(table(), 4);
    assertThat(gateway.sql("SELECT * FROM m"))
        .containsExactlyInAnyOrder("1,null", "2,null", "3,null", "4,c");
  }

  @Test
  void refreshOfOnePartitionLeavesTheOthers() throws Exception {
    gateway.sql(
        """
        CREATE MATERIALIZED TABLE m PARTITIONED BY (dt)
        WITH ('partition.fields.dt.date-formatter' = 'yyyy-MM-dd') FRESHNESS = INTERVAL '1' DAY
        AS SELECT dt, SUM(amount) AS total FROM sales GROUP BY dt""",
        "ALTER MATERIALIZED TABLE m SUSPEND");
    gateway.finish("ALTER MATERIALIZED TABLE m REFRESH");
    direct.sql("INSERT INTO sales VALUES ('a', 10, 'd1'), ('a', 10, 'd2')");

    gateway.finish("ALTER MATERIALIZED TABLE m REFRESH PARTITION (dt = 'd2')");

    assertThat(gateway.sql("SELECT * FROM m")).containsExactlyInAnyOrder("d1,3", "d2,13");
    assertThat(gateway.sql("SHOW PARTITIONS m")).containsExactlyInAnyOrder("dt=d1", "dt=d2");
    direct.sql("RESTORE TABLE m TO VERSION AS OF 0");
    assertThat(definition().status()).isEqualTo(RefreshStatus.SUSPENDED);
    gateway.sql("DROP MATERIALIZED TABLE m");
  }

  @Test
  void scheduledRefreshReplacesTheWholeTable() {
    gateway.sql(
        """
        CREATE MATERIALIZED TABLE m PARTITIONED BY (dt)
        FRESHNESS = INTERVAL '5' SECOND REFRESH_MODE = FULL AS SELECT * FROM sales""");
    awaitRows(table(), 3);

    direct.sql("DELETE FROM sales WHERE dt = 'd1'");

    awaitRows(table(), 1);
    gateway.sql("ALTER MATERIALIZED TABLE m SUSPEND");
    assertThat(Spark.read(warehouse.resolve("m")))
        .containsExactly("{\"shop\":\"a\",\"amount\":3,\"dt\":\"d2\"}");
    gateway.sql("ALTER MATERIALIZED TABLE m RESUME", "DROP MATERIALIZED TABLE m");
  }

  @Test
  void outsideTableStaysAsAPlainOneAndMisuseIsRefused(@TempDir Path outside) {
    String daily =
        "CREATE MATERIALIZED TABLE %s FRESHNESS = INTERVAL '1' DAY AS SELECT * FROM sales";
    gateway.sql(
        daily.formatted("m WITH ('table-path' = '" + outside + "')"),
        "CREATE TABLE alias WITH ('table-path' = '" + outside + "')");
    assertThat(gateway.sql("SHOW MATERIALIZED TABLES")).containsExactly("m");

    assertRefused(daily.formatted("n WITH ('table-path' = '" + outside + "')"), "an empty folder");
    assertRefused(daily.formatted("n WITH ('connector' = 'blackhole')"), "must be a Delta table");
    assertRefused(daily.formatted("n WITH ('partitionOverwriteMode' = 'static')"), "Leave out");
    assertRefused(
        daily.formatted("n") + " /*+ OPTIONS('fs.s3a.secret.key' = 'x') */", "credentials");
    assertRefused("SELECT * FROM m /*+ OPTIONS('vresionAsOf' = '1') */", "versionAsOf");
    assertThatThrownBy(() -> gateway.sql("CREATE OR REPLACE TABLE m AS SELECT 1 AS n"))
        .rootCause()
        .hasMessageMatching(".*(it is a materialized table|does not exist).*");
    for (String statement :
        List.of(
            "CREATE OR REPLACE TABLE m (n INT)",
            "CREATE OR REPLACE TABLE m AS SELECT 1 AS n",
            "ALTER TABLE m RENAME TO n",
            "DROP TABLE m",
            daily.formatted("n"))) {
      assertThatThrownBy(() -> direct.sql(statement), "%s", statement)
          .satisfies(
              e ->
                  assertThat(Failures.unwrap((Exception) e))
                      .hasMessageContaining("materialized table"));
    }

    gateway.sql("DROP MATERIALIZED TABLE m");
    assertThat(gateway.sql("SHOW TABLES")).containsExactlyInAnyOrder("alias", "sales");
    assertThat(TableRef.of(outside.toString()).log().latest().metadata().configuration()).isEmpty();
  }

  @Test
  void unityCatalogHoldsAManagedOne(@TempDir Path storage) throws Exception {
    try (UnityServer server = new UnityServer(storage)) {
      String sales = "lake" + CATALOGS.get() + ".`default`.sales";
      gateway.useCatalog("unity", server.options());
      gateway.sql(CONTINUOUS.formatted("", "SELECT amount FROM " + sales));
      await(() -> Kernel.read(server, "default", "m").size(), 3);

      gateway.sql("ALTER MATERIALIZED TABLE m SUSPEND");
      direct.sql("INSERT INTO sales VALUES ('c', 4, 'd2')");
      gateway.finish("ALTER MATERIALIZED TABLE m REFRESH");

      assertThat(gateway.sql("SELECT SUM(amount) FROM m")).containsExactly("10");
      assertThat(gateway.sql("DROP MATERIALIZED TABLE m", "SHOW TABLES")).isEmpty();
    }
  }

  @Test
  void theManualsStatementsRun() throws Exception {
    Path page = Path.of(System.getProperty("project.root"), "docs/catalogs/materialized-tables.md");
    Matcher block =
        Pattern.compile("(?s)```sql gateway\n(.*?);\n```").matcher(Files.readString(page));
    gateway.sql("DROP TABLE sales");

    while (block.find()) {
      // SUSPEND takes a savepoint, so it needs a job whose tasks all run.
      for (JobID job : runningJobs()) {
        await(() -> isRunningOrOver(job), true);
      }
      gateway.sql(block.group(1).split(";\n", -1));
    }

    assertThat(gateway.sql("SHOW MATERIALIZED TABLES")).containsExactly("daily");
    gateway.sql("DROP MATERIALIZED TABLE daily");
  }

  private static boolean isRunningOrOver(JobID job) {
    AccessExecutionGraph graph = TestCluster.miniCluster().getExecutionGraph(job).join();
    return graph.getState().isTerminalState()
        || (graph.getState() == JobStatus.RUNNING
            && graph.getAllVertices().values().stream()
                .allMatch(
                    vertex ->
                        Stream.of(vertex.getTaskVertices())
                            .allMatch(task -> task.getExecutionState() == ExecutionState.RUNNING)));
  }

  private static void assertRefused(String statement, String cause) {
    assertThatThrownBy(() -> gateway.sql(statement), "%s", statement)
        .rootCause()
        .hasMessageContaining(cause);
  }

  private static List<String> sorted(List<String> rows) {
    return rows.stream().sorted().toList();
  }

  private TableRef table() {
    return TableRef.of(warehouse.resolve("m").toString());
  }

  private MaterializedDefinition definition() {
    return MaterializedDefinition.in(table().log().latest().metadata()).orElseThrow();
  }

  private static List<JobID> runningJobs() {
    return TestCluster.miniCluster().listJobs().join().stream()
        .filter(job -> !job.getJobState().isTerminalState())
        .map(JobStatusMessage::getJobId)
        .toList();
  }
}
