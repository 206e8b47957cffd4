package dev.flinkdelta.table.internal.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.table.testing.CatalogTestBase;
import dev.flinkdelta.table.testing.SqlSession;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Debezium's events into a keyed table, through Flink's own {@code executeSql}. */
class MirrorTest extends CatalogTestBase {
  private static final String ORDERED = "WITH ('sink.ordering-column' = 'rev')";

  private final Debezium orders = new Debezium();
  private final SqlSession stream = SqlSession.streaming();

  @ParameterizedTest(name = "the source declares a key: {0}")
  @ValueSource(booleans = {true, false})
  void aRowThatLeavesTheFilterLeavesATableWithAnOrderingColumn(boolean keyed) throws Exception {
    create(ORDERED);
    orders.put(1, 0, 5).put(2, 0, 5).put(1, 0, 0);

    assertThat(mirror(keyed, "SELECT * FROM src WHERE amount > 0")).containsExactly("2, 5");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ORDERED})
  void aSourceWithoutAKeyRetractsRowsThatTheTableAlreadyHeld(String options) throws Exception {
    create(options);
    sql.run("INSERT INTO t VALUES (1, 0, 5, 1), (2, 0, 5, 2), (3, 0, 5, 3), (4, 0, 5, 4)");
    orders.put(1, 0, 5).put(2, 0, 5).put(3, 0, 5).forgetEvents();
    orders.delete(2).put(3, 0, 0).put(1, 0, 6);

    assertThat(mirror(false, "SELECT * FROM src WHERE amount > 0"))
        .containsExactlyInAnyOrder("1, 6", "4, 5");
  }

  @Test
  void aJoinRetractsARowThatTheTableAlreadyHeld() throws Exception {
    create("");
    sql.run("INSERT INTO t VALUES (1, 0, 5, 1), (2, 0, 5, 2)");
    orders.put(1, 0, 5).put(2, 0, 5).forgetEvents().delete(2);

    assertThat(mirror(false, "SELECT src.* FROM src LEFT JOIN (VALUES (7), (8)) g (n) ON grp = n"))
        .containsExactly("1, 5");
  }

  @Test
  void aDeleteNeedNotRepeatTheRowThatWasInserted() throws Exception {
    create("");
    orders.put(1, 0, 5).put(2, 0, 5).put(2, 0, 6).event("d", "{\"id\":2}", "null");

    assertThat(mirror(false, "SELECT * FROM src")).containsExactly("1, 5");
  }

  @Test
  void aKeyThatSeveralRowsShareStaysUntilTheLastIsDeleted() throws Exception {
    create("");
    orders.put(1, 7, 5).put(2, 7, 6).put(3, 8, 5).delete(2).delete(3);

    assertThat(mirror(false, "SELECT grp, id, amount, rev FROM src")).containsExactly("7, 5");
  }

  @Test
  void anUpdateThatBecomesADeadLetterKeepsTheOldRow() throws Exception {
    create("WITH ('sink.dead-letter-path' = " + SqlSession.literal(outside.resolve("dead")) + ")");
    sql.run("ALTER TABLE t ADD CONSTRAINT positive CHECK (amount > 0)");
    orders.put(1, 0, 5).put(1, 0, -1).put(1, 0, -2).put(2, 0, 5).put(2, 0, -1).delete(2);
    // A checkpoint between two halves that are both bad would leave the key without a row.
    stream.set("execution.checkpointing.interval", "365 d");

    assertThat(mirror(false, "SELECT * FROM src")).containsExactly("1, 5");
    assertThat(sql.query("SELECT reason FROM " + SqlSession.name(outside.resolve("dead"))))
        .hasSize(3);
  }

  private void create(String options) {
    sql.run(
        "CREATE TABLE t (id INT, grp INT, amount INT, rev INT, PRIMARY KEY (id) NOT ENFORCED) "
            + options);
  }

  private List<String> mirror(boolean keyed, String query) throws Exception {
    stream.withCatalog(warehouse);
    stream.env().executeSql(orders.changes("src", outside, keyed));
    stream.env().executeSql("INSERT INTO t " + query).await();
    return sql.query("SELECT id, amount FROM t");
  }
}
