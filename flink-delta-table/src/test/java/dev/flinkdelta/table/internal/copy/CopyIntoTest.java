package dev.flinkdelta.table.internal.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.table.DeltaTable;
import dev.flinkdelta.table.testing.CatalogTestBase;
import dev.flinkdelta.table.testing.SqlSession;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

/** The statement as a whole. {@link CsvFilesTest} has the ways in which a file can be spelled. */
class CopyIntoTest extends CatalogTestBase {
  @Test
  void eachFileIsLoadedOnceEvenAfterTheLogHasBeenCleaned() throws IOException {
    sql.run(
        "CREATE TABLE t (id INT, name STRING) WITH ('delta.setTransactionRetentionDuration' = 'interval 0 seconds', 'delta.logRetentionDuration' = 'interval 0 seconds', 'delta.checkpointInterval' = '1')");
    write("a.csv", "id,name\n1,a\n2,b\n");
    write("b.csv", "NAME,ID\nc,3\n");
    write("_SUCCESS", "done");
    write("c.csv._COPYING_", "id\n4\n");
    write("archive/a.csv", "id,name\n1,a\n2,b\n");
    assertThat(sql.query(copy("CSV"))).containsExactly("3, 3, 2, 0, 0");
    assertThat(operations("t")).last().isEqualTo("COPY INTO");
    assertThat(latest("t").version()).isEqualTo(1);
    assertThat(latest("t").protocol().minWriterVersion()).isEqualTo(2);

    sql.run("ALTER TABLE t SET ('owner' = 'x')");
    Files.deleteIfExists(Path.of(latest("t").log().commitFile(0).path()));
    Files.deleteIfExists(Path.of(latest("t").log().commitFile(1).path()));
    write("b.csv", "NAME,ID\nchanged,3\n");
    assertThat(sql.query(copy("CSV"))).containsExactly("0, 0, 0, 2, 1");
    try (OutputStream out =
        new GZIPOutputStream(Files.newOutputStream(outside.resolve("c.csv.gz")))) {
      out.write("id\n4\n".getBytes(UTF_8));
    }
    assertThat(sql.query(copy("csv PATTERN = '[a-c].csv*'"))).containsExactly("1, 1, 1, 2, 1");
    DeltaTable.forName(sql.env(), "t")
        .copyInto(outside.toString(), "csv")
        .files("b.csv")
        .copyOption("force", "true")
        .execute();
    assertThat(sql.query("SELECT * FROM t"))
        .containsExactlyInAnyOrder("1, a", "2, b", "3, c", "4, null", "3, changed");
  }

  @Test
  void theLoserOfARaceLoadsOnlyWhatIsLeft() throws IOException {
    write("a.csv", "id\n1\n");
    write("b.csv", "id\n2\n");
    Path folder = warehouse.resolve("t");
    sql.run("CREATE TABLE t (id INT)");
    SqlSession rival = newSession();
    AtomicBoolean raced = new AtomicBoolean();
    String hooked =
        FaultyStorage.at(
            folder,
            (call, file) -> {
              if (call == FaultyStorage.Call.PUT_IF_ABSENT
                  && FaultyStorage.isCommit(file)
                  && !raced.getAndSet(true)) {
                rival.run(copy("CSV FILES = ('a.csv')"));
              }
            });
    assertThat(
            sql.query(
                "COPY INTO delta.`"
                    + hooked
                    + "` FROM "
                    + SqlSession.literal(outside)
                    + " FILEFORMAT = CSV"))
        .containsExactly("1, 1, 1, 1, 0");
    assertThat(sql.query("SELECT * FROM t")).containsExactlyInAnyOrder("1", "2");
  }

  @Test
  void theTablesRulesApplyAndABadRowLoadsNothing() throws IOException {
    sql.run(
        "CREATE TABLE t (n BIGINT GENERATED ALWAYS AS IDENTITY, qty INT NOT NULL, twice INT GENERATED ALWAYS AS (qty * 2), state STRING DEFAULT 'new', shop STRING) USING DELTA PARTITIONED BY (shop) TBLPROPERTIES ('delta.feature.allowColumnDefaults' = 'supported')",
        "ALTER TABLE t ADD CONSTRAINT positive CHECK (qty > 0)");
    write("shop=a%2Fb/good.csv", "qty\n1\n");
    write("shop=c/bad.csv", "qty,state\n2,sent\n\n-3,sent\n");
    assertRefused(copy("CSV"), "bad.csv, line 4", "positive", "Nothing was loaded");
    write("shop=c/bad.csv", "qty,state\n2,sent\n3,\n");
    sql.run(copy("CSV"));
    assertThat(sql.query("SELECT qty, twice, state, shop FROM t"))
        .containsExactlyInAnyOrder("1, 2, new, a/b", "2, 4, sent, c", "3, 6, null, c");
    assertThat(sql.query("SELECT COUNT(DISTINCT n) FROM t")).containsExactly("3");
  }

  @Test
  void jsonUpsertsIntoAKeyedTableAndAddsColumnsInTheSameCommit() throws IOException {
    sql.set("table.local-time-zone", "Europe/Berlin")
        .run(
            "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, seen TIMESTAMP_LTZ(6), who ROW<born DATE>) WITH ('delta.columnMapping.mode' = 'name')",
            "INSERT INTO t (id) VALUES (1)");
    write(
        "a.json",
        "{'ID': 1, 'seen': '2024-01-15 10:00:00', 'who': {'born': '3.2.1990'}}\n\n{'id': 2, 'score': 1}"
            .replace('\'', '"'));
    write(
        "b.json",
        "\uFEFF[\n {'id': 3,\n  'score': 1.5, 'who': {'tags': ['x']}}\n]".replace('\'', '"'));
    String dates = " FORMAT_OPTIONS ('dateFormat' = 'd.M.yyyy')";
    assertRefused(
        copy("JSON FILES = ('a.json')" + dates),
        "a.json, line 3",
        "no column `score`",
        "mergeSchema");
    sql.run(copy("JSON" + dates + " COPY_OPTIONS ('mergeSchema' = 'true')"));
    assertThat(latest("t").version()).isEqualTo(2);
    assertThat(sql.query("SELECT id, seen, t.who.born, t.who.tags[1], score FROM t"))
        .containsExactlyInAnyOrder(
            "1, 2024-01-15T09:00:00Z, 1990-02-03, null, null",
            "2, null, null, null, 1.0",
            "3, null, null, x, 1.5");
  }

  @Test
  void selectRenamesColumnsAndLeavesOthersOut() throws IOException {
    sql.run("CREATE TABLE t (id INT, name STRING, dt DATE)");
    write("site=x/day=2024-01-15/a.csv", "Remarks,Customer Name,ID,Score\nnone,Ada,1,7\n");
    write("b.json", "{\"key\": 2, \"other\": {\"x\": 1}}");
    String from = " FROM " + SqlSession.literal(outside) + ") FILEFORMAT = ";
    String csv = from + "CSV PATTERN = '*/*/*.csv'";
    assertRefused("COPY INTO t FROM (SELECT id, name" + csv, "a.csv, line 1", "no column `name`");
    sql.run(
        "COPY INTO t FROM (SELECT id, `customer name` AS name, day dt, score AS points"
            + csv
            + " COPY_OPTIONS ('mergeSchema' = 'true')",
        "COPY INTO t FROM (SELECT key AS id" + from + "JSON FILES = ('b.json')");
    assertThat(sql.query("SELECT * FROM t"))
        .containsExactlyInAnyOrder("1, Ada, 2024-01-15, 7", "2, null, null, null");
  }

  @Test
  void aSelectedKeyMustBeInSomeJsonRecord() throws IOException {
    sql.run("CREATE TABLE t (id INT, note STRING, site STRING)");
    write("site=x/a.json", "{\"id\": 1}");
    write("site=y/b.json", "{\"id\": 2}\n{\"id\": 3, \"Remark\": \"late\"}");
    String copy =
        "COPY INTO t FROM (SELECT id, %s AS note, site FROM "
            + SqlSession.literal(outside)
            + ") FILEFORMAT = JSON";
    assertRefused(
        copy.replace("%s", "remarc"),
        "the key `remarc`",
        "Did you mean 'Remark'?",
        "Nothing was loaded");
    assertThat(latest("t").version()).isZero();
    sql.run(copy.replace("%s", "remark"));
    // Only a file that is loaded already has the key now.
    write("site=x/c.json", "{\"id\": 4}");
    sql.run(copy.replace("%s", "remark"));
    assertThat(sql.query("SELECT * FROM t"))
        .containsExactlyInAnyOrder("1, null, x", "2, null, y", "3, late, y", "4, null, x");
  }

  @Test
  void aKeyThatIsSpeltAsItsColumnMayBeAbsentUnlessTheFilesHaveASimilarOne() throws IOException {
    sql.run("CREATE TABLE t (id INT, customer_id INT)");
    String copy =
        "COPY INTO t FROM (SELECT id, customer_id FROM "
            + SqlSession.literal(outside)
            + ") FILEFORMAT = JSON";
    write("a.json", "{\"id\": 1, \"other\": 2}");
    sql.run(copy);
    write("b.json", "{\"id\": 2, \"customerId\": 7}");

    assertRefused(copy, "the key `customer_id`", "Did you mean 'customerId'?");
    assertThat(sql.query("SELECT * FROM t")).containsExactly("1, null");
  }

  @Test
  void aNewColumnWithFractionsRoundsNoWholeNumber() throws IOException {
    sql.run("CREATE TABLE t (id INT)");
    String merging = " COPY_OPTIONS ('mergeSchema' = 'true')";
    write("a.json", "{\"o\": {\"n\": [0.5]}}\n{\"o\": {\"n\": [9007199254740993]}}");
    assertRefused(
        copy("JSON FILES = ('a.json')" + merging),
        "a.json, line 2",
        "`o.n` is DOUBLE",
        "9007199254740993");
    write("a.csv", "id,n\n1,0.5\n");
    write("b.csv", "id,n\n2,1\n3,9007199254740993\n");
    assertRefused(
        copy("CSV PATTERN = '*.csv' FORMAT_OPTIONS ('inferSchema' = 'true')" + merging),
        "b.csv, line 3",
        "`n` is DOUBLE",
        "DECIMAL or STRING");
    assertThat(latest("t").version()).isZero();
  }

  @Test
  void aStatementThatCannotWorkSaysWhy() {
    sql.run("CREATE TABLE t (id INT)");
    assertRefused(copy("AVRO"), "CSV, JSON or PARQUET");
    assertRefused(copy("CSV FORMAT_OPTIONS ('dateFromat' = 'yyyy')"), "dateFormat");
    assertRefused(copy("CSV FORMAT_OPTIONS ('mode' = 'DROPMALFORMED')"), "FAILFAST");
    assertRefused(copy("CSV FORMAT_OPTIONS ('sep' = '')"), "must differ");
    assertRefused(copy("PARQUET FORMAT_OPTIONS ('sep' = ';')"), "has no option 'sep'");
    assertRefused(copy("CSV COPY_OPTIONS ('force' = 'maybe')"), "true or false");
    assertRefused(copy("CSV FILES = ('absent.csv')"), "nothing at", "absent.csv");
    assertRefused(copy("CSV PATTERN = '[a'"), "no pattern");
    assertRefused(
        "COPY INTO t FROM " + SqlSession.literal(warehouse.resolve("t")) + " FILEFORMAT = PARQUET",
        "is a Delta table");
    assertRefused(
        "COPY INTO t FROM (SELECT id + 1 FROM 'x') FILEFORMAT = CSV", "takes no expressions");
    assertRefused("COPY INTO t FROM 'x'", "FILEFORMAT");
  }

  private String copy(String rest) {
    return "COPY INTO t FROM " + SqlSession.literal(outside) + " FILEFORMAT = " + rest;
  }

  private void write(String name, String text) throws IOException {
    Files.createDirectories(outside.resolve(name).getParent());
    Files.writeString(outside.resolve(name), text);
  }
}
