package dev.flinkdelta.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.table.testing.CatalogTestBase;
import dev.flinkdelta.table.testing.SqlSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.api.PlanReference;
import org.junit.jupiter.api.Test;

class PartitionExpiryTest extends CatalogTestBase {
  private static final String KEY = "partition.expiration-time";
  private static final String WEEK = " ('" + KEY + "' = '7 d')";
  private static final String TABLE = "CREATE TABLE t (id INT, dt STRING) PARTITIONED BY (dt)";
  private static final String ROWS =
      " VALUES (1, '2020-01-01'), (2, '2999-01-01'), (3, 'unknown'), (4, '20200101')";

  @Test
  void theProcedureRemovesOldTimesAloneAndReadersGoOn() {
    sql.run(
        TABLE + " WITH ('delta.enableChangeDataFeed' = 'true', '" + KEY + "' = '7 d')",
        "INSERT INTO t" + ROWS);

    assertThat(expired("`table` => 't', dry_run => true")).containsExactly("dt=2020-01-01");
    assertThat(expired("'t'")).containsExactly("dt=2020-01-01");
    assertThat(expired("'t'")).isEmpty();
    assertThat(expired("'t', '1 d', 'yyyyMMdd'")).containsExactly("dt=20200101");

    assertThat(operations("t"))
        .containsExactly("EXPIRE PARTITIONS", "EXPIRE PARTITIONS", "WRITE", "CREATE TABLE");
    assertThat(warehouse.resolve("t/dt=2020-01-01")).isNotEmptyDirectory();
    assertThat(sql.query("SELECT id FROM t")).containsExactlyInAnyOrder("2", "3");
    SqlSession stream = SqlSession.streaming().withCatalog(warehouse);
    String read =
        "SELECT id FROM t /*+ OPTIONS('startingVersion' = '1', 'endingVersion' = '3'%s) */";
    assertThat(stream.query(read.formatted(""))).hasSize(4);
    assertThat(stream.query(read.formatted(", 'scan.changelog' = 'true'"))).hasSize(4);
    assertThat(
            stream.query(
                read.formatted(", 'scan.changelog' = 'true', 'scan.ignore-expiry' = 'false'")))
        .hasSize(6);
    assertThat(sql.query("SELECT id FROM `t$changes` WHERE _change_type = 'delete'"))
        .containsExactlyInAnyOrder("1", "4");
    assertRefused(read.formatted(", 'scan.ignore-expiry' = 'false'"), "EXPIRE PARTITIONS");
  }

  @Test
  void aStreamOfUpsertsExpiresItsOldDaysAndGoesOn() {
    sql.run(
        "CREATE TABLE input (id INT, dt STRING)",
        "INSERT INTO input" + ROWS,
        "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, dt STRING) PARTITIONED BY (dt) WITH ('partition.expiration-check-interval' = '20 ms', '"
            + KEY
            + "' = '7 d')");
    SqlSession.streaming().withCatalog(warehouse).start("INSERT INTO t SELECT * FROM input");
    waitUntil(() -> days().equals(Set.of("2999-01-01", "unknown", "20200101")));

    sql.run("INSERT INTO input VALUES (1, '2999-01-02'), (2, '2020-01-02')");
    waitUntil(() -> days().equals(Set.of("2999-01-02", "unknown", "20200101")));

    // The running job follows the table. By the second commit, it has looked many times.
    sql.run("ALTER TABLE t RESET ('" + KEY + "')", "INSERT INTO input VALUES (5, '2020-01-03')");
    waitUntil(() -> days().contains("2020-01-03"));
    sql.run("INSERT INTO input VALUES (6, '2999-01-03')");
    waitUntil(() -> days().contains("2999-01-03"));
    assertThat(sql.query("SELECT id FROM t")).containsExactlyInAnyOrder("1", "3", "4", "5", "6");
  }

  @Test
  void whatTheFirstReleaseStoredExpiresNothingUntilItIsSetAgain() throws Exception {
    sql.run(
        TABLE + " WITH" + WEEK, "CREATE TABLE input (id INT, dt STRING)", "INSERT INTO t" + ROWS);
    SqlSession stream = SqlSession.streaming().withCatalog(warehouse);
    String plan = stream.env().compilePlanSql("INSERT INTO t SELECT * FROM input").asJsonString();
    assertThat(plan).contains(KEY);
    Transaction.on(latest("t"))
        .metadata(latest("t").metadata().withConfiguration(Map.of(KEY, "7 d")))
        .commit();

    stream.env().loadPlan(PlanReference.fromJsonString(plan)).execute();
    stream.start("INSERT INTO t SELECT * FROM input");
    for (int id = 5; id < 7; id++) {
      long goal = latest("t").version() + 2;
      sql.run("INSERT INTO input VALUES (" + id + ", '2020-01-01')");
      waitUntil(() -> latest("t").version() >= goal);
    }
    sql.run("CREATE TABLE copy LIKE t");

    assertThat(operations("t")).doesNotContain("EXPIRE PARTITIONS");
    assertThat(latest("copy").metadata().configuration()).isEmpty();
    assertRefused("CALL sys.expire_partitions('t')", "ALTER TABLE");
    sql.run("ALTER TABLE t SET TBLPROPERTIES" + WEEK);
    assertThat(latest("t").metadata().configuration()).containsOnlyKeys("flink.option." + KEY);
    assertThat(expired("'t'")).containsExactly("dt=2020-01-01");
  }

  @Test
  void neitherDoesADeclarationThatItStored() throws IOException {
    sql.run(
        TABLE + " WITH ('table-path' = '" + outside + "')",
        "INSERT INTO t" + ROWS,
        "CREATE TABLE d (dt STRING) PARTITIONED BY (dt) WITH ('table-path' = '"
            + outside
            + "', '"
            + KEY
            + "' = '7 d')");
    assertThat(expired("`table` => 'd', dry_run => true")).hasSize(1);
    try (Stream<Path> files = Files.walk(warehouse.resolve("d"))) {
      Path entry = files.filter(Files::isRegularFile).findFirst().orElseThrow();
      Files.writeString(entry, Files.readString(entry).replace("flink.option.", ""));
    }

    assertThat(sql.query("SHOW CREATE TABLE d").get(0)).doesNotContain(KEY);
    sql.run("ALTER TABLE d SET ('sink.parallelism' = '1')");
    assertRefused("CALL sys.expire_partitions('d')", "ALTER TABLE");
  }

  @Test
  void aRestoreNeverMakesMorePartitionsExpire() {
    String age = "flink.option." + KEY;
    String format = "partition.time-extractor.timestamp-formatter";
    sql.run(
        TABLE + " WITH ('" + KEY + "' = '7 d', '" + format + "' = 'yyyyddMM')",
        "ALTER TABLE t SET ('" + KEY + "' = '365 d', '" + format + "' = 'yyyyMMdd')");
    Map<String, String> year = Map.of(age, "365 d", "flink.option." + format, "yyyyMMdd");

    sql.run("RESTORE TABLE t TO VERSION AS OF 0");
    assertThat(latest("t").metadata().configuration()).isEqualTo(year);

    sql.run("ALTER TABLE t SET" + WEEK, "RESTORE TABLE t TO VERSION AS OF 1");
    assertThat(latest("t").metadata().configuration()).isEqualTo(year);

    sql.run("ALTER TABLE t RESET ('" + KEY + "', '" + format + "')");
    long without = latest("t").version();
    sql.run("RESTORE TABLE t TO VERSION AS OF 0");
    assertThat(latest("t").metadata().configuration()).isEmpty();

    sql.run("ALTER TABLE t SET" + WEEK, "RESTORE TABLE t TO VERSION AS OF " + without);
    assertThat(latest("t").metadata().configuration()).isEmpty();
  }

  @Test
  void aTableWhosePartitionsCannotExpireIsRefused() {
    assertRefused("CREATE TABLE t (id INT) WITH" + WEEK, "no partitions");
    sql.run(TABLE + " WITH" + WEEK);
    assertRefused("ALTER TABLE t SET ('delta.appendOnly' = 'true')", "append-only");
    assertRefused(
        "ALTER TABLE t SET ('partition.expiration-strategy' = 'update-time')", "its values");
    assertRefused("CALL sys.expire_partitions('t', 'soon')", "soon");
    assertRefused("CALL sys.expire_partitions('t', '0 s')", "at least");
  }

  private List<Object> expired(String arguments) {
    return sql.rows("CALL sys.expire_partitions(" + arguments + ")").stream()
        .map(row -> row.getField(0))
        .toList();
  }

  private Set<String> days() {
    return latest("t").files().toList().stream()
        .filter(file -> file.deletedRecords() < file.numRecords().orElseThrow())
        .map(file -> file.partitionValues().get("dt"))
        .collect(Collectors.toSet());
  }
}
