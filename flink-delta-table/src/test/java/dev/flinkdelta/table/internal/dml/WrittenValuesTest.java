package dev.flinkdelta.table.internal.dml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.table.testing.CatalogTestBase;
import dev.flinkdelta.table.testing.SqlSession;
import java.util.List;
import org.junit.jupiter.api.Test;

/** No statement stores a number that overflowed, or leaves a key doubled. */
class WrittenValuesTest extends CatalogTestBase {
  private static final String UPSERT =
      " WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *";

  @Test
  void aNumberTooLargeForItsColumnFailsEveryKindOfInsert() {
    sql.run(
        "CREATE TABLE t (d DECIMAL(5, 2), r ROW<a ARRAY<DECIMAL(3, 0)>>, p DECIMAL(2, 0)) PARTITIONED BY (p)");

    assertFails("INSERT INTO t VALUES (12345.67, NULL, 1)", "12345.67 does not fit `d`");
    assertFails("INSERT OVERWRITE t (p, d) SELECT 1, 999.999e0", "does not fit `d`");
    assertFails("INSERT INTO t SELECT NULL, ROW(ARRAY[1, 1000]), 1", "1000 does not fit `r`");
    assertFails("INSERT INTO t PARTITION (p = 100) VALUES (1, NULL)", "100 does not fit `p`");
    assertFails("CREATE TABLE c (d DECIMAL(5, 2)) AS SELECT 1000 AS d", "1000 does not fit `d`");
    assertThatThrownBy(
            () ->
                SqlSession.streaming()
                    .withCatalog(warehouse)
                    .run("EXECUTE STATEMENT SET BEGIN INSERT INTO t (d) VALUES (1), (1000); END"))
        .hasStackTraceContaining("1000 does not fit `d`");
    assertThat(latest("t").version()).isZero();

    sql.run("INSERT INTO t SELECT 999.994, ROW(ARRAY[999]), 1 + 1");
    assertThat(sql.query("SELECT d, r.a[1], p FROM t")).containsExactly("999.99, 999, 2");
    assertThat(sql.query("SHOW USER FUNCTIONS")).isEmpty();
    assertThat(sql.query("SHOW TABLES")).containsExactly("t");
  }

  @Test
  void arithmeticAndCastsFailWhereFlinkWouldWrapAroundOrGiveNull() {
    sql.run("CREATE TABLE t (n INT, b BIGINT)");
    sql.run("INSERT INTO t VALUES (2147483647, 1), (1, 1)");

    assertFails("UPDATE t SET b = n + 1", "2147483647 + 1 overflows INT");
    assertFails("DELETE FROM t WHERE ABS(-n - 1) < 0", "ABS(-2147483648) overflows INT");
    assertFails("UPDATE t SET b = CAST(n AS DECIMAL(5, 2))", "does not fit DECIMAL(5, 2)");
    assertFails("UPDATE t SET b = 1e19", "1.0E19 does not fit");
    assertFails(
        "INSERT INTO t SELECT 1, SUM(n) FROM t GROUP BY b + 1 HAVING b + 1 > 0", "2147483648");
    assertThat(latest("t").version()).isEqualTo(1);

    sql.run(
        "CREATE TABLE c AS SELECT b * 2 AS k, MIN(n - 2 * 3) / 2 AS m, COUNT(*) * -1.5e-1 AS c,"
            + " TRY_CAST(MAX(n) AS SMALLINT) AS s, DATE '2024-01-01' + INTERVAL '1' DAY * 2 AS d FROM t GROUP BY t.b * 2");
    assertThat(sql.query("SELECT * FROM c")).containsExactly("2, -2, -0.3, null, 2024-01-03");
  }

  @Test
  void aViewHidesNoOverflow() {
    sql.run(
        "CREATE TABLE t (n INT, d DECIMAL(5, 2), f FLOAT)",
        "INSERT INTO t VALUES (2147483647, 1, 1.1), (1, 2, NULL)",
        "CREATE VIEW v (n, d) AS SELECT n, CAST(d * 12345 AS DECIMAL(5, 2)) FROM t",
        "CREATE TEMP VIEW next_n AS SELECT n + 1 AS n FROM t",
        "CREATE TEMP VIEW nested AS SELECT a.n FROM t, next_n a");

    assertFails("INSERT INTO t (n, d) SELECT * FROM v", "does not fit DECIMAL(5, 2)");
    for (String query :
        List.of(
            "TABLE v",
            "SELECT v.n, v.d FROM (v JOIN t ON v.n = t.n)",
            "SELECT `default`.v.n, lake.`default`.v.d FROM `default`.v",
            "WITH v AS (SELECT * FROM v) SELECT n, d FROM v",
            "SELECT v.* FROM (WITH v AS (SELECT 1 AS n) SELECT n FROM v) w JOIN v ON v.n = w.n")) {
      assertFails("INSERT INTO t (n, d) " + query, "does not fit DECIMAL(5, 2)");
    }
    assertFails("DELETE FROM t WHERE n IN (SELECT nested.n FROM nested)", "overflows INT");
    assertFails(
        "MERGE INTO t USING next_n ON t.n = next_n.n WHEN NOT MATCHED THEN INSERT (n) VALUES (n)",
        "overflows INT");
    assertThat(latest("t").version()).isEqualTo(1);

    sql.run("INSERT INTO t (n) WITH next_n AS (SELECT 5 AS n) SELECT n FROM next_n");
    assertThat(sql.query("SELECT n, f FROM t"))
        .containsExactlyInAnyOrder("2147483647, 1.1", "1, null", "5, null");
  }

  @Test
  void aConditionOnPartitionsAloneIsGuardedToo() {
    sql.run(
        "CREATE TABLE t (id INT, k BIGINT, n INT) PARTITIONED BY (k, n)",
        "INSERT INTO t VALUES (1, 4294967301, 30000), (2, 5, 10)",
        "CREATE TABLE u (id INT, d DOUBLE) PARTITIONED BY (d)",
        "INSERT INTO u VALUES (1, CAST('NaN' AS DOUBLE)), (2, 5), (3, 0)");

    assertFails("DELETE FROM t WHERE CAST(k AS INT) = 5", "does not fit INT");
    assertFails("DELETE FROM t WHERE n * 86400 < 1000000", "overflows INT");
    assertFails("DELETE FROM t WHERE n > 2147483647 + 1", "overflows INT");
    sql.run("DELETE FROM t WHERE n + 1 = 11", "DELETE FROM u WHERE d > 1");
    assertThat(sql.query("SELECT id FROM t UNION ALL SELECT id FROM u"))
        .containsExactlyInAnyOrder("1", "3");
  }

  @Test
  void theOptimizerChangesNoConditionsMeaning() {
    sql.run(
        "CREATE TABLE t (id INT, n INT, s STRING)",
        "INSERT INTO t VALUES (1, NULL, 'a'), (2, NULL, 'a '), (3, 3, 'b')",
        "DELETE FROM t WHERE n <= n",
        "DELETE FROM t WHERE s BETWEEN 'a ' AND 'a '");

    assertThat(sql.query("SELECT id FROM t")).containsExactly("1");
  }

  @Test
  void anIntegerGoesIntoANarrowerColumnIfItFits() {
    sql.run("CREATE TABLE t (s SMALLINT, n INT)", "INSERT INTO t SELECT 1, COUNT(*) FROM t");

    assertFails("INSERT INTO t SELECT 32768, 1", "32768 does not fit `s`");
    assertThat(sql.query("SELECT * FROM t")).containsExactly("1, 0");
  }

  @Test
  void aJobThatFailsInFlinkNamesTheCause() {
    sql.run("CREATE TABLE t (dt DATE)", "INSERT INTO t VALUES ('2024-01-15')");

    assertRefused("DELETE FROM t WHERE dt < '15/01/2024'", "15/01/2024");
  }

  @Test
  void aMergeNeverLeavesAKeyDoubled() {
    sql.run("CREATE TABLE t (id INT PRIMARY KEY, v STRING)");
    sql.run("INSERT INTO t VALUES (1, 'a'), (2, 'b')");

    String doubled = "two rows would have the primary key id = ";
    assertRefused(merge("(3, 'x'), (3, 'y')", "t.id = s.id") + UPSERT, doubled + 3);
    assertRefused(merge("(1, 'x')", "t.id = s.id AND t.v = s.v") + UPSERT, doubled + 1);
    assertRefused(merge("(1, 'b')", "t.v = s.v") + UPSERT, doubled + 1);
    assertThat(latest("t").version()).isEqualTo(1);

    sql.run(merge("(1, 'b'), (2, 'a'), (3, 'c')", "t.v = s.v") + UPSERT);
    sql.run(
        merge("(3, 'd')", "t.v = s.v")
            + UPSERT
            + " WHEN NOT MATCHED BY SOURCE AND v = 'c' THEN DELETE");
    assertThat(sql.query("SELECT * FROM t")).containsExactlyInAnyOrder("1, b", "2, a", "3, d");
  }

  @Test
  void nanMatchesNanAndTheZerosMatchEachOther() {
    sql.run("CREATE TABLE t (id DOUBLE PRIMARY KEY, v STRING)");
    sql.run("INSERT INTO t VALUES (CAST('NaN' AS DOUBLE), 'a'), (0, 'b'), (1, 'c')");

    sql.run(
        "MERGE INTO t USING (SELECT CAST(x AS DOUBLE) AS id, x AS v FROM (VALUES ('NaN'), ('-0.0')) n (x)) s ON t.id = s.id"
            + UPSERT);
    assertThat(sql.query("SELECT v FROM t")).containsExactlyInAnyOrder("NaN", "-0.0", "c");
    assertThat(sql.query("DELETE FROM t WHERE id NOT IN (SELECT id FROM t)")).containsExactly("0");
    assertThat(sql.query("DELETE FROM t WHERE NOT (id < 0.5) AND id <> 1")).containsExactly("1");
  }

  @Test
  void aBareNullInAMergesSourceTakesItsTypeFromTheOtherBranch() {
    sql.run("CREATE TABLE t (id INT, v STRING)");
    sql.run("INSERT INTO t VALUES (1, 'old')");

    sql.run(
        """
        MERGE INTO t USING (
          SELECT t.*, NULL AS k FROM t UNION ALL SELECT t.*, id AS k FROM t) s ON t.id = s.k
        WHEN MATCHED THEN UPDATE SET v = 'closed'
        WHEN NOT MATCHED THEN INSERT VALUES (s.id, 'new')""");
    assertThat(sql.query("SELECT * FROM t")).containsExactlyInAnyOrder("1, closed", "1, new");
  }

  @Test
  void theProcedureSaysThatItCannotSeeATemporarySource() {
    sql.run("CREATE TABLE t (id INT)");
    sql.run("CREATE TEMPORARY VIEW s AS SELECT 1 AS id");

    assertFails(
        "CALL sys.merge_into('t', 's', 't.id = s.id', 'WHEN MATCHED THEN DELETE')",
        "no temporary table, view or function");
    sql.run("CREATE VIEW kept AS SELECT 1 AS id");
    sql.run("CALL sys.merge_into('t', 'kept', 't.id = s.id', 'WHEN NOT MATCHED THEN INSERT *')");
    assertThat(sql.query("SELECT * FROM t")).containsExactly("1");
  }

  private static String merge(String rows, String condition) {
    return "MERGE INTO t USING (VALUES " + rows + ") s (id, v) ON " + condition;
  }

  private void assertFails(String statement, String reason) {
    assertThatThrownBy(() -> sql.run(statement), "%s", statement).hasStackTraceContaining(reason);
  }
}
