package dev.flinkdelta.table.internal.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.metastore.Metastores;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.core.internal.metastore.Reservation;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.testing.InMemoryMetastore;
import dev.flinkdelta.core.testing.Logs;
import dev.flinkdelta.table.testing.CatalogTestBase;
import dev.flinkdelta.table.testing.SqlSession;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The catalog on a metastore whose tables open only through the handles that it gives. */
class OtherMetastoreTest extends CatalogTestBase {
  private static final ObjectName NAME = new ObjectName("default", "t");

  @Override
  protected SqlSession newSession() {
    return SqlSession.batch()
        .run(
            "CREATE CATALOG lake WITH ('type' = 'delta', 'catalog-type' = 'test', 'warehouse' = %s)"
                .formatted(SqlSession.literal(warehouse)),
            "USE CATALOG lake");
  }

  @Test
  void theHandleReachesEveryStatementAndItsSecretNoText() {
    sql.run(
        "CREATE TABLE t (id INT NOT NULL, v INT) WITH ('delta.enableDeletionVectors' = 'true')",
        "INSERT INTO t VALUES (1, 1), (2, 2)",
        "ALTER TABLE t ADD CONSTRAINT positive CHECK (v > 0)",
        "ALTER TABLE t ADD PRIMARY KEY (id) NOT ENFORCED",
        "CALL sys.merge_into('t', 'SELECT 1 AS id', 't.id = s.id', 'WHEN MATCHED THEN DELETE')",
        "OPTIMIZE t");

    assertThat(sql.query("SELECT * FROM t UNION ALL SELECT * FROM t VERSION AS OF 1"))
        .containsExactlyInAnyOrder("2, 2", "1, 1", "2, 2");
    assertThat(operations("t")).contains("MERGE");
    for (String text :
        List.of(
            sql.query("SHOW CREATE TABLE t").get(0),
            sql.query("EXPLAIN INSERT INTO t SELECT * FROM t").get(0),
            sql.env().compilePlanSql("INSERT INTO t SELECT * FROM `t@v1`").asJsonString())) {
      assertThat(text).doesNotContain(InMemoryMetastore.SECRET);
    }
  }

  @Test
  void aTableFromAQueryIsRegisteredAfterItsJob() {
    sql.run("CREATE TABLE t AS SELECT 1 AS id");

    assertThat(operations("t")).containsExactly("CREATE TABLE AS SELECT");
    assertThat(newSession().query("SELECT * FROM t")).containsExactly("1");
  }

  @Test
  void aRetryRegistersOnlyTheTableThatItWouldHaveCreated() {
    Reservation reserved = metastore().reserve(NAME);
    Transaction.create(
            reserved.table().log(), Metadata.create(Logs.SCHEMA, List.of(), reserved.properties()))
        .commit();

    assertRefused("CREATE TABLE t (other INT)", "holds another Delta table");
    sql.run("CREATE TABLE t (id BIGINT, p STRING)");
    assertThat(sql.query("SHOW TABLES")).containsExactly("t");
  }

  @Test
  void whatTheMetastoreLacksOrKeepsForOthersIsRefusedByName() {
    metastore().put(NAME, new Entry.Foreign("an Iceberg table"));
    sql.run("CREATE TABLE own (id INT)");

    for (String statement :
        List.of(
            "SELECT * FROM t", "DROP TABLE t", "REPLACE TABLE t (i INT)", "CALL sys.vacuum('t')")) {
      assertThatThrownBy(() -> sql.run(statement))
          .hasStackTraceContaining("default.t is an Iceberg table");
    }
    assertRefused("CREATE VIEW v AS SELECT 1 AS id", "default.v", "keeps no views");
    assertRefused("ALTER TABLE own RENAME TO u", "default.own", "renames nothing");
    assertRefused("CREATE TABLE u (id INT) WITH ('test.reservedFor' = 'x')", "requires");
    assertRefused("CREATE CATALOG c WITH ('type' = 'delta', 'catalog-type' = 'x')", "folder");
    assertThat(sql.query("SHOW TABLES")).containsExactly("own", "t");
  }

  private InMemoryMetastore metastore() {
    return (InMemoryMetastore)
        Metastores.open(
            Map.of(Metastores.TYPE, InMemoryMetastore.TYPE, "warehouse", warehouse.toString()));
  }
}
