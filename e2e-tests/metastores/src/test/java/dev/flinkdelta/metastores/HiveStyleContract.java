package dev.flinkdelta.metastores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.catalogs.internal.hivestyle.StoredColumn;
import dev.flinkdelta.catalogs.internal.hivestyle.StoredTable;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.LogUpkeep;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Database;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.testing.Logs;
import dev.flinkdelta.core.testing.MetastoreContract;
import dev.flinkdelta.table.DeltaSql;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the Hive metastore and Glue must both do, beyond what every metastore does. */
abstract class HiveStyleContract extends MetastoreContract {
  private static final List<String> FIRST_COLUMNS = List.of("id bigint", "p string");

  final ObjectName name = new ObjectName(database, "t");
  Relay relay;

  abstract int serverPort() throws IOException, InterruptedException;

  /** Enters a table with the server's own client, as another engine would. */
  abstract void addTable(ObjectName table, StoredTable stored);

  /** Returns the names and types that the server's own client reads. */
  abstract List<String> columns(ObjectName table);

  /** Returns how a request is named on the wire, given its words such as "create table". */
  abstract String request(String words);

  @Override
  @BeforeEach
  protected void openMetastore() {
    try {
      relay = new Relay(serverPort());
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
    super.openMetastore();
  }

  @AfterEach
  void closeRelay() throws IOException {
    relay.close();
  }

  @Override
  protected boolean addForeignTable(ObjectName table) {
    addTable(table, stored(StoredTable.EXTERNAL, outside, Map.of("table_type", "ICEBERG")));
    return true;
  }

  @Test
  void columnsFollowTheSchemaAndOtherCommitsCallNobody() {
    Snapshot table = create().log().latest();
    int before = relay.requests.get();
    table = Logs.append(table, 2);
    assertThat(relay.requests).hasValue(before);

    table = addColumnFirst(table, "Born");
    assertThat(columns(name)).containsExactly("born date", "id bigint", "p string");
    before = relay.requests.get();
    Logs.append(table, 2);
    assertThat(relay.requests).hasValue(before);
  }

  @Test
  void aMaterializedTableLivesThroughTheGateway(@TempDir Path folder) throws Exception {
    MaterializedStory.run(folder, options(), database, this::columns);
  }

  @Test
  void aLaterCommitMakesUpForAFailedCopy() {
    Snapshot table = create().log().latest();
    relay.down = true;
    table = addColumnFirst(table, "a");
    assertThat(columns(name)).isEqualTo(FIRST_COLUMNS);
    relay.down = false;
    table = Logs.append(table, 1);
    assertThat(columns(name)).startsWith("a date");

    relay.down = true;
    table = Logs.append(addColumnFirst(table, "b"), 1);
    int before = relay.requests.get();
    Logs.append(table, 3);
    assertThat(relay.requests).as("a catalog that is down is left alone").hasValue(before);
    relay.down = false;
    Logs.append(handle().log().latest(), 1);
    assertThat(columns(name)).as("the next writer").startsWith("b date", "a date");
  }

  @Test
  void aSlowWriterDoesNotLeaveAnOlderSchema() {
    TableRef slow = create();
    Snapshot older = addColumnFirst(TableRef.of(slow.toString()).log().latest(), "a");
    addColumnFirst(handle().log().latest(), "b");
    LogUpkeep.inline().afterCommit(slow.log().snapshotAt(older.version()), Duration.ofMinutes(1));
    assertThat(columns(name)).startsWith("b date", "a date");
  }

  @Test
  void aWriterLeavesAloneAnotherTableThatTookItsName() {
    assertThat(metastore.register(name, external())).isTrue();
    TableRef first = handle();
    metastore.drop(name);
    create();
    addColumnFirst(first.log().latest(), "a");
    assertThat(columns(name)).isEqualTo(FIRST_COLUMNS);
  }

  @Test
  void aLostReplyChangesNoOutcome() {
    String other = database + "_2";
    Database plain = new Database(null, Map.of());
    Entry.View view = new Entry.View(Map.of(), "SELECT 1", "SELECT 1");
    ObjectName viewName = new ObjectName(database, "v");
    losing("create database", () -> assertThat(metastore.createDatabase(other, plain)).isTrue());
    assertThat(metastore.database(other).orElseThrow().properties()).isEmpty();
    losing("create table", this::create);
    losing("create table", () -> assertThat(metastore.define(viewName, view)).isTrue());
    losing("get table", () -> assertThat(metastore.find(viewName)).contains(view));
    TableRef table = handle();
    losing("drop table", () -> metastore.drop(name));
    assertThat(table.log().exists()).isFalse();
    losing("drop database", () -> assertThat(metastore.dropDatabase(other, false)).isTrue());
    assertThat(metastore.databases()).doesNotContain(other);
  }

  @Test
  void aServerThatIsDownIsNamedAndUsedAgainLater() {
    relay.down = true;
    assertThatThrownBy(() -> metastore.find(name))
        .isInstanceOf(DeltaException.class)
        .hasMessageContainingAll(name.toString(), "127.0.0.1:" + relay.port(), "Check");
    relay.down = false;
    assertThat(metastore.find(name)).isEmpty();
  }

  @Test
  void theTablesOfSparkTrinoAndAthenaOpen() {
    Location root = external().table().root();
    String provider = "spark.sql.sources.provider";
    Map<String, StoredTable> forms =
        Map.of(
            "athena",
            stored(StoredTable.EXTERNAL, outside, Map.of("table_type", "DELTA")),
            "trino",
            stored(StoredTable.EXTERNAL, outside, Map.of(provider, "DELTA")),
            "spark",
            new StoredTable(
                StoredTable.EXTERNAL,
                "file:" + warehouse.resolve("spark-__PLACEHOLDER__"),
                Map.of(provider, "delta", "EXTERNAL", "TRUE"),
                Map.of("path", "file:" + outside),
                List.of(new StoredColumn("col", "array<string>", null)),
                List.of(),
                null));
    forms.forEach(
        (engine, form) -> {
          ObjectName theirs = new ObjectName(database, engine);
          addTable(theirs, form);
          Entry.External found = (Entry.External) metastore.find(theirs).orElseThrow();
          assertThat(found.table().root()).isEqualTo(root);
          Logs.append(found.table().log().latest(), 1);
          assertThat(columns(theirs)).isEqualTo(FIRST_COLUMNS);
        });
  }

  @Test
  void whatOthersKeepIsListedAndNeverDropped() {
    create();
    ObjectName view = new ObjectName(database, "their_view");
    addTable(view, stored(StoredTable.VIEW, null, Map.of("presto_view", "true")));
    addForeignTable(new ObjectName(database, "ice"));
    assertThat(metastore.views(database)).containsExactly("their_view");
    assertThat(metastore.find(view)).contains(new Entry.Foreign("another engine's view"));
    assertThatThrownBy(() -> metastore.dropDatabase(database, true))
        .hasMessageContaining("with its own engine");
    assertThat(metastore.names(database)).containsExactlyInAnyOrder("t", "their_view", "ice");
  }

  @Test
  void aLongViewInAnyScriptComesBackWhole() {
    String query = "SELECT '" + "日本😀 \"\\\n".repeat(2_000) + "'";
    Entry.View view = new Entry.View(Map.of("comment", ""), query, query);
    assertThat(metastore.define(name, view)).isTrue();
    assertThat(metastore.find(name)).contains(view);
    Entry.View shorter = new Entry.View(Map.of(), "SELECT 1", "SELECT 1");
    metastore.replace(name, shorter);
    assertThat(metastore.find(name)).contains(shorter);
  }

  @Test
  void aNameCannotLeadOutOfTheWarehouse() {
    assertThatThrownBy(() -> metastore.reserve(new ObjectName(database, "../t")))
        .hasMessageContaining("cannot name a table");
    assertThatThrownBy(() -> metastore.createDatabase("a/b", new Database(null, Map.of())))
        .hasMessageContaining("cannot name a table or database");
  }

  @Test
  void flinkSqlWorksThroughTheCatalog() {
    FlinkSql batch = new FlinkSql(options(), database);
    batch.run(
        "CREATE TABLE t (id INT, v STRING, PRIMARY KEY (id) NOT ENFORCED)",
        "INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')",
        "UPDATE t SET v = 'x' WHERE id = 1",
        "DELETE FROM t WHERE id = 2",
        "CREATE VIEW v AS SELECT id FROM t WHERE v = 'x'",
        "ALTER TABLE t ADD amount DECIMAL(10, 2)",
        "CREATE TABLE copied AS SELECT id, v FROM t");
    assertThat(columns(name)).containsExactly("id int", "v string", "amount decimal(10,2)");
    assertThat(warehouse.resolve(database + ".db/copied/_delta_log")).isDirectory();

    FlinkSql later = new FlinkSql(options(), database);
    assertThat(later.rows("SELECT * FROM copied UNION ALL SELECT id, 'view' FROM v"))
        .containsExactlyInAnyOrder("+I[1, x]", "+I[3, c]", "+I[1, view]");
    DeltaSql.execute(later.env, "CREATE OR REPLACE TABLE copied AS SELECT TRUE AS yes");
    assertThat(columns(new ObjectName(database, "copied"))).containsExactly("yes boolean");
    assertThat(later.env.compilePlanSql("INSERT INTO t SELECT * FROM t").asJsonString())
        .doesNotContain(GlueTest.SECRET);
    assertThat(later.env.explainSql("INSERT INTO t SELECT * FROM t"))
        .doesNotContain(GlueTest.SECRET);

    addForeignTable(new ObjectName(database, "ice"));
    for (String statement : List.of("SELECT * FROM ice", "DROP TABLE ice")) {
      assertThatThrownBy(() -> later.run(statement))
          .hasStackTraceContaining(database + ".ice is a table of the format 'iceberg'");
    }
    later.run("DROP VIEW v", "DROP TABLE t", "DROP TABLE copied");
    assertThat(later.rows("SHOW TABLES")).containsExactly("+I[ice]");
    assertThat(warehouse.resolve(database + ".db/t")).doesNotExist();
  }

  @Test
  void clonesGetNamesAndANameCanMove() {
    FlinkSql sql = new FlinkSql(options(), database);
    sql.run("CREATE TABLE t (id INT)", "INSERT INTO t VALUES (1)");
    for (String statement :
        List.of(
            "CREATE TABLE managed SHALLOW CLONE t",
            "CREATE TABLE linked CLONE t VERSION AS OF 0 LOCATION '%s/empty'".formatted(outside),
            "CREATE TABLE delta.`%s/full` DEEP CLONE managed".formatted(outside),
            "ALTER TABLE linked SET LOCATION '%s/full'".formatted(outside))) {
      DeltaSql.execute(sql.env, statement);
    }

    assertThat(columns(new ObjectName(database, "managed"))).containsExactly("id int");
    sql.run("DROP TABLE managed");
    assertThat(sql.rows("SELECT * FROM t UNION ALL SELECT * FROM linked"))
        .containsExactly("+I[1]", "+I[1]");
  }

  @Test
  void aRunningSinkAddsItsColumnToTheCatalog() throws Exception {
    external();
    FlinkSql sql = new FlinkSql(options(), database, true);
    sql.run(
        "CREATE TABLE t (id BIGINT, p STRING, extra INT) WITH ('table-path' = '%s', 'mergeSchema' = 'true')"
            .formatted(outside),
        "CREATE TEMPORARY TABLE endless (id BIGINT) WITH ('connector' = 'datagen', 'rows-per-second' = '20')");
    assertThat(columns(name)).isEqualTo(FIRST_COLUMNS);
    var job =
        sql.env.executeSql("INSERT INTO t SELECT id, 'a', 7 FROM endless").getJobClient().get();
    try {
      while (columns(name).size() == 2 && !job.getJobStatus().get().isTerminalState()) {
        Thread.sleep(200);
      }
      assertThat(columns(name)).containsExactly("id bigint", "p string", "extra int");
    } finally {
      job.cancel().get();
      job.getJobExecutionResult().handle((result, cancelled) -> result).get();
    }
  }

  TableRef create() {
    TableRef table = Logs.create(metastore.reserve(name).table()).table();
    assertThat(metastore.register(name, new Entry.Managed(table))).isTrue();
    return handle();
  }

  void losing(String words, Runnable call) {
    relay.loseReplyTo = request(words);
    call.run();
    assertThat(relay.loseReplyTo).as("the request was sent").isNull();
  }

  private TableRef handle() {
    return ((Entry.Table) metastore.find(name).orElseThrow()).table();
  }

  private Entry.External external() {
    return new Entry.External(Logs.create(outside).table(), Map.of());
  }

  /** Hive refuses this change by default, as it gives the first position another type. */
  private static Snapshot addColumnFirst(Snapshot table, String column) {
    List<StructField> fields = new ArrayList<>(table.schema().fields());
    fields.add(0, new StructField(column, PrimitiveType.DATE, true));
    return Logs.commit(table, table.metadata().withSchema(new StructType(fields)));
  }

  private static StoredTable stored(String type, Path folder, Map<String, String> parameters) {
    Map<String, String> all = new HashMap<>(parameters);
    if (folder != null) {
      all.put("EXTERNAL", "TRUE");
    }
    String location = folder == null ? null : "file:" + folder;
    return new StoredTable(type, location, all, Map.of(), List.of(), List.of(), null);
  }
}
