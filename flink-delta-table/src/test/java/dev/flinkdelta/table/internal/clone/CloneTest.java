package dev.flinkdelta.table.internal.clone;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.table.DeltaTable;
import dev.flinkdelta.table.testing.CatalogTestBase;
import dev.flinkdelta.table.testing.SqlSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.Test;

class CloneTest extends CatalogTestBase {
  @Test
  void aShallowCloneIsChangedVacuumedAndDroppedWithoutTouchingItsSource() throws IOException {
    sql.run(
        "CREATE TABLE s (id INT, v STRING, PRIMARY KEY (id)) WITH ('sink.parallelism' = '1')",
        "INSERT INTO s VALUES (1, 'a'), (2, 'b'), (3, 'c')",
        "INSERT INTO s VALUES (2, 'B')");
    Map<Path, Long> before = files(warehouse.resolve("s"));

    sql.run(
        "create table c shallow clone s tblproperties (delta.enableChangeDataFeed = true, 'comment' = 'a trial')");
    assertThat(files(warehouse.resolve("c")).keySet())
        .allMatch(file -> file.toString().contains("_delta_log"));
    assertThat(latest("c").transactions()).isEmpty();
    assertThat(latest("c").metadata().id()).isNotEqualTo(latest("s").metadata().id());
    assertThat(latest("c").metadata().description()).isEqualTo("a trial");
    TableResult stream =
        SqlSession.streaming()
            .withCatalog(warehouse)
            .start("SELECT v FROM c /*+ OPTIONS('scan.changelog' = 'true') */");
    CloseableIterator<Row> rows = stream.collect();
    assertThat(SqlSession.take(rows, 3)).containsExactlyInAnyOrder("a", "B", "c");
    sql.run("INSERT INTO c VALUES (1, 'A')");
    assertThat(SqlSession.take(rows, 2)).containsExactly("a", "A");
    stream.getJobClient().orElseThrow().cancel().join();
    sql.run("UPDATE c SET v = 'C' WHERE id = 3", "OPTIMIZE c", "VACUUM c RETAIN 0 HOURS FORCE");

    assertThat(sql.query("SELECT * FROM c")).containsExactlyInAnyOrder("1, A", "2, B", "3, C");
    sql.run("DROP TABLE c");
    assertThat(files(warehouse.resolve("s"))).isEqualTo(before);
  }

  @Test
  void aDeepCloneThatIsReplacedCopiesOnlyWhatChanged() {
    sql.run(
        "CREATE TABLE s (id INT, p STRING) PARTITIONED BY (p) WITH ('delta.enableDeletionVectors' = 'true', 'sink.parallelism' = '1')",
        "INSERT INTO s VALUES (1, 'x/y%'), (2, 'x/y%'), (3, 'x/y%'), (4, NULL)",
        "DELETE FROM s WHERE id = 1");
    String clone = "CREATE OR REPLACE TABLE c DEEP CLONE s";

    assertThat(removedAndCopied(clone)).containsExactly(0L, 3L);
    assertThat(removedAndCopied(clone)).containsExactly(0L, 0L);
    assertThat(latest("c").log().commit(1).all(FileAction.class)).isEmpty();
    sql.run(
        "DELETE FROM c WHERE id = 2",
        "INSERT OVERWRITE s PARTITION (p = 'z') VALUES (5)",
        "DELETE FROM s WHERE p IS NULL");
    assertThat(removedAndCopied(clone)).containsExactly(1L, 2L);

    sql.run("DROP TABLE s");
    assertThat(sql.query("SELECT * FROM c"))
        .containsExactlyInAnyOrder("2, x/y%", "3, x/y%", "5, z");
    assertThat(sql.query("SELECT id FROM c VERSION AS OF 0"))
        .containsExactlyInAnyOrder("2", "3", "4");
  }

  @Test
  void aCloneCanReplaceItsOwnSourceOrAMappedTable() {
    sql.run(
        "CREATE TABLE s (id INT) WITH ('delta.enableDeletionVectors' = 'true', 'sink.parallelism' = '1')",
        "INSERT INTO s VALUES (1), (9)",
        "DELETE FROM s WHERE id = 9",
        "CREATE TABLE trial SHALLOW CLONE s",
        "INSERT INTO trial VALUES (2)",
        "REPLACE TABLE s SHALLOW CLONE trial TBLPROPERTIES ('delta.enableRowTracking' = 'true')",
        "CREATE TABLE mapped (other STRING) WITH ('delta.columnMapping.mode' = 'name')",
        "ALTER TABLE s RENAME TO moved",
        "REPLACE TABLE mapped SHALLOW CLONE moved");

    assertThat(latest("moved").files().toList())
        .extracting(AddFile::baseRowId)
        .doesNotContainNull()
        .doesNotHaveDuplicates();
    assertThat(sql.query("SELECT * FROM moved UNION ALL SELECT * FROM mapped"))
        .containsExactlyInAnyOrder("1", "2", "1", "2");
  }

  @Test
  void takesALocationAPointInTimeAndTheOptionsOfItsSourcesName() {
    sql.run(
        "CREATE TABLE s (id INT, ts BIGINT, PRIMARY KEY (id)) LOCATION '%s' WITH ('sink.ordering-column' = 'ts')"
            .formatted(outside.resolve("s")),
        "ALTER TABLE s SET ('owner' = 'ops')",
        "CREATE TABLE old CLONE s VERSION AS OF 0 LOCATION '%s'".formatted(outside.resolve("old")),
        "CREATE TABLE IF NOT EXISTS old SHALLOW CLONE s",
        "CREATE TABLE suffixed CLONE s@v0");
    DeltaTable.forName(sql.env(), "s")
        .cloneAtTimestamp(
            Instant.ofEpochMilli(latest(outside.resolve("s")).log().history().timestampOf(1))
                .toString(),
            outside.resolve("new").toString(),
            true,
            false,
            Map.of("a", "b"));

    assertThat(latest(outside.resolve("old")).version()).isZero();
    assertThat(latest(outside.resolve("old")).metadata().configuration())
        .doesNotContainKey("owner")
        .containsEntry("flink.option.sink.ordering-column", "ts");
    assertThat(latest("suffixed").metadata().configuration()).doesNotContainKey("owner");
    assertThat(latest(outside.resolve("new")).metadata().configuration())
        .containsEntry("owner", "ops")
        .containsEntry("a", "b");
    sql.run("DROP TABLE old");
    assertRefused(
        "CREATE TABLE again CLONE s LOCATION '%s'".formatted(outside.resolve("old")),
        "already holds a Delta table");
  }

  @Test
  void refusesWhatWouldLoseOrMisreadRows() throws IOException {
    sql.run(
        "CREATE TABLE s (id INT) WITH ('delta.columnMapping.mode' = 'name')",
        "INSERT INTO s VALUES (1)",
        "CREATE VIEW v AS SELECT 1 AS n");
    Files.writeString(outside.resolve("notes.txt"), "mine");

    assertRefused("CREATE TABLE s CLONE s", "already exists");
    assertRefused("REPLACE TABLE s SHALLOW CLONE s VERSION AS OF 0", "RESTORE");
    assertRefused("REPLACE TABLE c CLONE s", "no c to replace");
    assertRefused("CREATE TABLE c CLONE v", "not a Delta table");
    assertRefused("CREATE TABLE c CLONE s VERSION AS OF 7", "versions 0 to 1");
    assertRefused(
        "CREATE TABLE c CLONE s LOCATION '%s/s/inner'".formatted(warehouse), "inside the other");
    assertRefused("CREATE TABLE c CLONE s LOCATION '%s'".formatted(outside), "holds files");
    assertRefused(
        "CREATE TABLE c CLONE s TBLPROPERTIES ('delta.columnMapping.mode' = 'none')",
        "can change only");
    assertRefused(
        "CREATE TABLE c CLONE s TBLPROPERTIES ('delta.constraints.big' = 'id > 5')",
        "ALTER TABLE afterwards");
    assertRefused(
        "CREATE TABLE c CLONE s TBLPROPERTIES ('delta.apendOnly' = 'true')", "delta.appendOnly");
    assertRefused(
        "CREATE TABLE c CLONE parquet.`%s/s`".formatted(warehouse), "it is a Delta table");
    assertRefused("CREATE TABLE c CLONE iceberg.`/tables/s`", "Iceberg's Flink connector");
    assertRefused("CREATE TABLE c (id INT) CLONE s", "CLONE");
    assertRefused("CREATE TABLE default_catalog.default_database.c CLONE s", "not a Delta catalog");
    Files.delete(warehouse.resolve("s").resolve(latest("s").files().toList().get(0).path()));
    assertRefused("CREATE TABLE c SHALLOW CLONE s", "1 of its files are gone");
    assertThat(sql.query("SHOW TABLES")).containsExactlyInAnyOrder("s", "v");
  }

  @Test
  void aCopyThatFailsLeavesNoTableAndCanBeRepeated() {
    sql.run("CREATE TABLE s (id INT)", "INSERT INTO s VALUES (1)");
    AtomicBoolean failing = new AtomicBoolean(true);
    String source =
        FaultyStorage.at(
            warehouse.resolve("s"),
            (call, file) -> {
              if (failing.get()
                  && call == FaultyStorage.Call.OPEN
                  && file.name().startsWith("part-")) {
                throw new IOException("connection reset");
              }
            });
    String clone = "CREATE TABLE c DEEP CLONE delta.`" + source + "`";

    assertRefused(clone, "connection reset", "Nothing was committed");
    assertThat(sql.query("SHOW TABLES")).containsExactly("s");
    failing.set(false);
    assertThat(sql.run(clone).query("SELECT * FROM c")).containsExactly("1");
  }

  private List<Object> removedAndCopied(String statement) {
    Row counts = sql.rows(statement).get(0);
    return List.of(counts.getFieldAs("num_removed_files"), counts.getFieldAs("num_copied_files"));
  }

  private static Map<Path, Long> files(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files
          .filter(Files::isRegularFile)
          .collect(Collectors.toMap(file -> file, file -> file.toFile().length()));
    }
  }
}
