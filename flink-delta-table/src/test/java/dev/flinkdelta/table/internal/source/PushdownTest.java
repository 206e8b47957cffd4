package dev.flinkdelta.table.internal.source;

import static dev.flinkdelta.format.testing.ModelTable.ids;
import static dev.flinkdelta.table.testing.SqlSession.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.table.testing.SqlSession;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import org.apache.flink.table.api.ExplainDetail;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Deletes the files that a query must skip, so that reading one would fail it. */
@ExtendWith(TestCluster.class)
class PushdownTest {
  private static final String COLUMNS = "id BIGINT, v INT, p STRING";

  private final SqlSession sql = SqlSession.batch();
  @TempDir Path dir;

  /** Nine files: three ranges of 30 ids, each in three partitions. */
  private ModelTable nineFiles() {
    sql.run("CREATE TABLE t (" + COLUMNS + ") PARTITIONED BY (p)" + with(dir));
    return new ModelTable(
            dir, ModelTable.SCHEMA, List.of("p"), "delta.enableDeletionVectors", "true")
        .append(ids(0, 30))
        .append(ids(30, 60))
        .append(ids(60, 90));
  }

  private static void keepOnly(ModelTable table, Predicate<AddFile> needed) throws IOException {
    for (AddFile file : table.files().stream().filter(needed.negate()).toList()) {
      table.ref().storage().delete(table.ref().root().resolve(file.path()));
    }
  }

  @Test
  void filtersSkipPartitionsAndFilesAndExplainSaysSo() throws IOException {
    ModelTable table = nineFiles();
    keepOnly(table, file -> file.path().startsWith("p=p1") && file.stats().contains("\"id\":31"));
    String query = "SELECT id FROM t WHERE p = 'p1' AND id BETWEEN 40 AND 45";

    assertThat(sql.query(query)).containsExactlyInAnyOrder("40", "43");
    assertThat(sql.query("EXPLAIN " + query).get(0))
        .contains("project=[id]", "reads 1 of 9 files", "6 by partition and 2 by statistics");
    assertThat(sql.env().explainSql(query, ExplainDetail.ESTIMATED_COST))
        .containsPattern("TableSourceScan.*rowcount = 10.0,");
  }

  /** A comparison that is repeated can keep Flink's planner busy for ever. */
  @Test
  void theFilterThatIsLeftToFlinkNamesEachComparisonOnce() {
    nineFiles();
    String query = "SELECT id FROM t WHERE id >= 88 OR (id <= 1 AND p >= 'p1')";

    assertThat(sql.query("EXPLAIN " + query).get(0)).contains("where=[OR(>=(id, 88), AND(");
    assertThat(sql.query(query)).containsExactlyInAnyOrder("1", "88", "89");
  }

  @Test
  void countMinAndMaxComeFromTheLog() throws IOException {
    keepOnly(nineFiles(), file -> false);

    assertThat(
            sql.query(
                "SELECT COUNT(*), MIN(id), MAX(id), MAX(p) FROM t WHERE p IN ('p0', 'p1')"
                    + " UNION ALL SELECT COUNT(*), MIN(id), MAX(id), MAX(p) FROM t WHERE p = 'x'"))
        .containsExactlyInAnyOrder("60, 0, 88, p1", "0, null, null, null");
  }

  @Test
  void aggregatesThatTheLogCannotGiveExactlyAreComputed() {
    nineFiles().delete(row -> (Long) row.get(0) >= 85);

    assertThat(sql.query("EXPLAIN SELECT COUNT(*) FROM t").get(0)).contains("from the log");
    assertThat(
            sql.query(
                """
                SELECT 'rows', COUNT(*) FROM t
                UNION ALL SELECT 'max', MAX(id) FROM t
                UNION ALL SELECT 'filtered', COUNT(*) FROM t WHERE id > 80
                UNION ALL SELECT 'expression', COUNT(NULLIF(p, 'p0')) FROM t
                UNION ALL SELECT 'negated', MAX(-id) FROM t WHERE p = 'p1'
                UNION ALL SELECT 'limited', COUNT(*) FROM (SELECT * FROM t LIMIT 7)"""))
        .containsExactlyInAnyOrder(
            "rows, 85", "max, 84", "filtered, 4", "expression, 56", "negated, -1", "limited, 7");
  }

  @Test
  void limitTenGivesTenRowsWithDeletionVectorsOrAFilter() {
    nineFiles().delete(row -> (Long) row.get(0) % 30 >= 6);

    assertThat(sql.query("SELECT id FROM t LIMIT 10")).hasSize(10).doesNotHaveDuplicates();
    assertThat(sql.query("SELECT id FROM t WHERE id > 30 LIMIT 10")).hasSize(10);
    assertThat(sql.query("SELECT id FROM t WHERE p <> 'p0' LIMIT 10")).hasSize(10);
  }

  @Test
  void deletionVectorHidesTheRightRowsWhenAFilterSkipsTheFirstRowGroups() {
    ModelTable table = ModelTable.create(dir, "delta.enableDeletionVectors", "true");
    table.withSmallRowGroups().append(ids(0, 50_000)).delete(row -> (Long) row.get(0) % 2 == 0);
    sql.run(
        "CREATE TABLE t (id BIGINT, pos BIGINT METADATA FROM 'row_position' VIRTUAL,"
            + " file_path STRING METADATA VIRTUAL, commit_version INT METADATA VIRTUAL)"
            + with(dir, "scan.split-size", "30kb"));
    String file = table.files().get(0).path();

    assertThat(sql.query("SELECT * FROM t WHERE id > 49995"))
        .containsExactlyInAnyOrder(
            "49997, 49997, " + file + ", 2", "49999, 49999, " + file + ", 2");
  }

  @Test
  void joinPrunesPartitionsAtRunTime(@TempDir Path other) throws IOException {
    keepOnly(nineFiles(), file -> file.path().startsWith("p=p2"));
    ModelTable.create(other).append(ids(0, 3));
    sql.run("CREATE TABLE dim (" + COLUMNS + ")" + with(other));

    assertThat(sql.query("SELECT SUM(t.id) FROM t JOIN dim ON t.p = dim.p WHERE dim.id = 2"))
        .containsExactly("1365");
  }

  @Test
  void nestedFieldsAreProjectedAndFilteredOn() {
    sql.run(
        "CREATE TABLE n (id INT, r ROW<a INT, s ROW<b STRING, c INT>>)" + with(dir),
        "INSERT INTO n VALUES (1, ROW(5, ROW('x', 6))), (2, CAST(NULL AS ROW<a INT, s ROW<b STRING, c INT>>))");

    assertThat(sql.query("SELECT id, n.r.s.b FROM n")).containsExactlyInAnyOrder("1, x", "2, null");
    assertThat(sql.query("SELECT n.r.a FROM n WHERE n.r.s.c = 6")).containsExactly("5");
    assertThat(sql.query("EXPLAIN SELECT n.r.a FROM n WHERE n.r.s.c = 7").get(0))
        .contains("reads 0 of");
  }

  @Test
  void declarationThatDoesNotFitTheTableIsRefusedWithEveryDifference() {
    ModelTable.create(dir).append(List.of(ModelTable.row(null, 1, "a")));
    sql.run(
        "CREATE TABLE wrong (id INT, q STRING)" + with(dir),
        "CREATE TABLE keyed (id BIGINT NOT NULL)" + with(dir),
        "CREATE TABLE wider (P STRING, v DECIMAL(12, 2))" + with(dir));

    assertThatThrownBy(() -> sql.query("SELECT * FROM wrong"))
        .hasMessageContainingAll("`id` is INT in the job but BIGINT", "no column `q`");
    assertThatThrownBy(() -> sql.query("SELECT * FROM keyed"))
        .hasMessageContaining("`id` is declared NOT NULL");
    assertThat(sql.query("SELECT * FROM wider WHERE v > 0.5")).containsExactly("a, 1.00");
  }
}
