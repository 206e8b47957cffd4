package dev.flinkdelta.metastores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.catalogs.internal.hivestyle.StoredTable;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.metastore.Metastore;
import dev.flinkdelta.core.internal.metastore.Metastores;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.core.internal.storage.Location;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The Hive catalog, against a metastore of Hive 4.0.0. */
class HiveTest extends HiveStyleContract {
  private static TSocket socket;
  private static ThriftHiveMetastore.Client hive;

  @BeforeAll
  static void connect() throws Exception {
    socket = new TSocket("127.0.0.1", Servers.hive());
    socket.open();
    hive = new ThriftHiveMetastore.Client(new TBinaryProtocol(socket));
  }

  @AfterAll
  static void disconnect() {
    socket.close();
  }

  @Override
  int serverPort() throws IOException, InterruptedException {
    return Servers.hive();
  }

  @Override
  protected Map<String, String> options() {
    return Map.of("catalog-type", "hive", "uri", uri(relay), "warehouse", warehouse.toString());
  }

  @Override
  String request(String words) {
    return words.replace(' ', '_');
  }

  @Override
  void addTable(ObjectName name, StoredTable stored) {
    StorageDescriptor storage = new StorageDescriptor();
    storage.setLocation(stored.location());
    storage.setSerdeInfo(new SerDeInfo(null, StoredTable.SERDE, stored.serdeParameters()));
    storage.setCols(
        stored.columns().stream().map(c -> new FieldSchema(c.name(), c.type(), null)).toList());
    Table table = new Table();
    table.setDbName(name.database());
    table.setTableName(name.name());
    table.setTableType(stored.type());
    table.setParameters(stored.parameters());
    table.setSd(storage);
    try {
      hive.create_table(table);
    } catch (TException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  List<String> columns(ObjectName table) {
    try {
      return hive.get_table(table.database(), table.name()).getSd().getCols().stream()
          .map(column -> column.getName() + " " + column.getType())
          .toList();
    } catch (TException e) {
      throw new IllegalStateException(e);
    }
  }

  @Test
  void aRenamedTableKeepsItsFolderFromTheNextTableOfItsOldName() {
    TableRef renamed = create();
    losing("alter table", () -> assertThat(metastore.rename(name, "u")).isTrue());
    assertThat(create().root()).isNotEqualTo(renamed.root());
    metastore.drop(name);
    assertThat(metastore.names(database)).containsExactly("u");
    assertThat(renamed.log().exists()).isTrue();
  }

  @Test
  void hiveSiteNamesTheServersAndADeadOneIsPassedOver() throws IOException {
    try (Relay dead = new Relay(relay.port())) {
      dead.down = true;
      Servers.writeSettings(
          outside.resolve("hive-site.xml"),
          Map.of("hive.metastore.uris", uri(dead) + ", " + uri(relay)));
      try (Metastore found =
          Metastores.open(Map.of("catalog-type", "hive", "hive-conf-dir", outside.toString()))) {
        assertThat(found.reserve(name).table().root())
            .as("the database's own folder")
            .isEqualTo(Location.of(warehouse.resolve(database + ".db/t")));
      }
      assertThat(dead.requests).hasValue(1);
    }
  }

  @Test
  void sparkReadsOurTablesAndWeReadItsOwn() throws Exception {
    FlinkSql sql = new FlinkSql(options(), database);
    sql.run(
        "CREATE TABLE keyed (id INT, v STRING, PRIMARY KEY (id) NOT ENFORCED)",
        "INSERT INTO keyed VALUES (1, 'a'), (2, 'b')",
        "INSERT INTO keyed VALUES (1, 'c')",
        "ALTER TABLE keyed ADD (seen TIMESTAMP(6), Nested ROW<a INT, b MAP<STRING, ARRAY<INT>>>)",
        "CREATE TABLE linked (p STRING, id INT) PARTITIONED BY (p) WITH ('table-path' = '%s')"
            .formatted(outside.resolve("a b")),
        "INSERT INTO linked VALUES ('d', 3)",
        "CREATE VIEW ours AS SELECT id FROM keyed");

    List<String> answers =
        HiveSpark.run(
            Servers.hive(),
            "USE " + database,
            "SELECT id, v, seen FROM keyed UNION ALL SELECT id, p, NULL FROM linked ORDER BY id",
            "SELECT * FROM ours",
            "CREATE TABLE theirs USING delta AS SELECT 4 AS id",
            "CREATE TABLE plain (id INT) USING parquet",
            "CREATE VIEW their_view AS SELECT 1 AS id",
            "ALTER TABLE linked ADD COLUMN extra INT");
    assertThat(answers.get(1)).isEqualTo("[[1,c,null], [2,b,null], [3,d,null]]");
    assertThat(answers.get(2)).startsWith("failed");
    assertThat(answers.subList(3, answers.size())).containsOnly("[]").hasSize(4);

    sql.run("INSERT INTO theirs VALUES (5)");
    assertThat(
            sql.rows("SELECT id FROM theirs UNION ALL SELECT id FROM linked WHERE extra IS NULL"))
        .containsExactlyInAnyOrder("+I[4]", "+I[5]", "+I[3]");
    assertThat(metastore.find(new ObjectName(database, "plain")))
        .contains(new Entry.Foreign("a table of the format 'parquet'"));
    assertThat(metastore.views(database)).containsExactlyInAnyOrder("ours", "their_view");
    assertThatThrownBy(() -> sql.run("ALTER TABLE theirs RENAME TO moved"))
        .hasStackTraceContaining("would move its folder");
    sql.run("DROP TABLE theirs");
    assertThat(warehouse.resolve(database + ".db/theirs")).doesNotExist();
  }

  private static String uri(Relay to) {
    return "thrift://127.0.0.1:" + to.port();
  }
}
