package dev.flinkdelta.sharing.internal.client;

import static dev.flinkdelta.format.testing.ModelTable.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.testing.GoldenTables;
import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.source.internal.plan.LogAccess;
import dev.flinkdelta.source.internal.spec.ReadOptions;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import dev.flinkdelta.table.internal.session.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(TestCluster.class)
class SharedSqlTest extends SharingTestBase {
  private final TableEnvironment sql = session("batch");

  private void useCatalog(String more) {
    query(
        sql,
        "CREATE CATALOG partner WITH ('type' = 'delta-sharing', 'profile' = '"
            + profile
            + "'"
            + more
            + ")");
    query(sql, "USE CATALOG partner");
  }

  @Test
  void aQueryAsksOnlyForTheFilesThatItNeeds() throws IOException {
    share().append(ids(0, 6)).append(ids(6, 12));
    query(sql, "CREATE CATALOG lake WITH ('type' = 'delta', 'warehouse' = '" + dir + "/lake')");
    query(sql, "USE CATALOG lake");
    query(
        sql,
        "CREATE TABLE t (p STRING, id BIGINT) WITH ('connector' = 'delta-sharing', 'table-path' = '"
            + profile
            + "#s.d.t')");
    assertThat(query(sql, "SELECT id FROM t WHERE p = 'p1' AND id > 6"))
        .containsExactlyInAnyOrder("+I[7]", "+I[10]");
    assertThat(proxy.queries()).last().asString().contains("jsonPredicateHints", "p1");
    assertThat(proxy.fileStatuses()).hasSize(1);

    assertThat(query(sql, "SELECT * FROM t LIMIT 3")).hasSize(3);
    assertThat(proxy.queries()).anyMatch(query -> query.contains("\"limitHint\":3"));
    assertThat(query(sql, "SELECT * FROM t WHERE p = 'p2' LIMIT 4")).hasSize(4);
    assertThat(proxy.queries()).noneMatch(query -> query.contains("\"limitHint\":4"));

    assertThat(query(sql, "EXPLAIN SELECT * FROM t WHERE id > 5").get(0))
        .contains("s.d.t at version 2: reads 3 of 6 files")
        .doesNotContain(secrets());
  }

  @Test
  void aCatalogListsAndReadsWhatAProfileGives() throws IOException {
    share("delta.enableChangeDataFeed", "true").append(ids(0, 2)).append(ids(2, 3));
    useCatalog("");
    assertThat(query(sql, "SHOW DATABASES")).containsExactly("+I[s.d]");
    assertThat(query(sql, "SHOW TABLES")).containsExactly("+I[now]", "+I[t]");
    assertThat(query(sql, "SHOW CREATE TABLE t").get(0))
        .contains("`id` BIGINT")
        .doesNotContain(TOKEN);
    assertThat(query(sql, "SELECT COUNT(*) FROM partner.`s.d`.`now`")).containsExactly("+I[3]");
    assertThat(query(sql, "SELECT id FROM t VERSION AS OF 1 UNION ALL SELECT id FROM `t@v1`"))
        .containsExactlyInAnyOrder("+I[0]", "+I[1]", "+I[0]", "+I[1]");
    assertThat(
            query(
                sql,
                "SELECT id, _change_type FROM `t$changes` /*+ OPTIONS('startingVersion' = '2') */"))
        .containsExactly("+I[2, insert]");
    assertThatThrownBy(() -> query(sql, "SELECT * FROM absent"))
        .hasMessageContaining("'absent' not found");
    assertFails(() -> query(sql, "INSERT INTO t VALUES (1, 1, 'a')"), "can only be read");
    assertThatThrownBy(() -> sql.executeSql("DROP TABLE t"))
        .hasStackTraceContaining("can only be read");
  }

  @Test
  void metadataColumnsGiveTheFilesIdAndNeverItsUrl() throws IOException {
    share().append(ids(0, 1));
    query(
        sql,
        "CREATE TABLE t (file_path STRING METADATA, commit_version BIGINT METADATA, id BIGINT)"
            + with("t"));
    assertThat(query(sql, "SELECT * FROM t"))
        .singleElement()
        .asString()
        .matches("\\+I\\[[\\w-]+, 1, 0]");
  }

  @Test
  void theManualsExampleRuns() throws IOException {
    share().append(List.of(ModelTable.row(1L, 0, "NO"), ModelTable.row(2L, 0, "PE")));
    String page =
        Files.readString(
            Path.of(System.getProperty("project.root"), "docs/sharing/shared-tables.md"));
    List<List<String>> results =
        page.substring(page.indexOf("~~~sql") + 7, page.lastIndexOf("~~~"))
            .replace("`sales.europe`.orders WHERE country", "`s.d`.t WHERE p")
            .replace("/etc/partner.share", profile.toString())
            .lines()
            .map(statement -> query(sql, statement))
            .toList();
    assertThat(results.get(results.size() - 1)).containsExactly("+I[1, 0, NO]");
  }

  @Test
  void timeTravelByTheClockIsNeverIgnored() throws IOException {
    share().append(ids(0, 1)).append(ids(1, 2));
    for (int version = 0; version <= 1; version++) {
      Files.setLastModifiedTime(
          dir.resolve("t/_delta_log/%020d.json".formatted(version)),
          FileTime.from(Instant.parse("2024-01-0" + (version + 1) + "T00:00:00Z")));
    }
    useCatalog(", 'share' = 's'");
    query(sql, "CREATE TEMPORARY TABLE declared " + COLUMNS + with("t"));
    String then = " FOR SYSTEM_TIME AS OF TIMESTAMP '2024-06-01 00:00:00'";
    assertThat(query(sql, "SELECT id FROM declared" + then)).containsExactly("+I[0]");
    assertThat(Session.drain(sql.executeSql("SELECT id FROM d.t" + then).collect()))
        .containsExactly(Row.of(0L));
  }

  @Test
  void mistakesAreRefusedBeforeAJobStarts() throws IOException {
    share();
    query(sql, "CREATE TABLE wrong (id STRING)" + with("t"));
    assertFails(() -> query(sql, "SELECT * FROM wrong"), "s.d.t", "column `id` is STRING");
    query(sql, "CREATE TABLE absent " + COLUMNS + with("absent"));
    assertFails(() -> query(sql, "SELECT * FROM absent"), "s.d.absent", "404", "shared with you");
    writeProfile("a-wrong-token");
    assertThatThrownBy(() -> useCatalog("")).hasStackTraceContaining("status 401");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "data-reader-partition-values",
        "dv-with-columnmapping",
        "table-with-columnmapping-mode-id"
      })
  void sparksTablesReadAsTheyDoFromTheirOwnLog(String name) throws IOException {
    Path golden = GoldenTables.table(name);
    serve(golden);
    TableRef own = TableRef.of(golden.toString());
    ScanSpec local = LogAccess.open(own, ReadOptions.ofSql(own, Map.of(), false, ZoneOffset.UTC));
    List<String> flat =
        local.metadata().schema().fields().stream()
            .filter(
                field -> field.type() instanceof PrimitiveType type && type != PrimitiveType.BINARY)
            .map(StructField::name)
            .toList();
    assertThat(read(plan("t").select(flat)))
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(read(local.select(flat)));
  }
}
