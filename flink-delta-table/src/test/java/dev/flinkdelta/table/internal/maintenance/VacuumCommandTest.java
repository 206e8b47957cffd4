package dev.flinkdelta.table.internal.maintenance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.table.DeltaTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(TestCluster.class)
class VacuumCommandTest {
  @TempDir Path dir;

  @Test
  void aDryRunNamesExactlyWhatTheRunThenDeletes() {
    MaintainedTable t = new MaintainedTable(dir, "PARTITIONED BY (p)").append(3, 4);
    List<String> old =
        t.files().stream()
            .map(file -> t.log.table().root().resolve(file.path()).toString())
            .toList();
    t.sql.run("OPTIMIZE t");

    assertThat(t.sql.rows("VACUUM t DRY RUN")).isEmpty();
    assertThatThrownBy(() -> t.sql.run("VACUUM t RETAIN 0 HOURS")).hasMessageContaining("FORCE");
    assertThat(t.sql.rows("VACUUM t RETAIN 0 HOURS FORCE DRY RUN"))
        .map(row -> row.getField("path"))
        .containsExactlyInAnyOrderElementsOf(old);
    assertThat(t.version()).isEqualTo(2);
    assertThat(old).map(Path::of).allMatch(Files::exists);

    Row report =
        t.sql
            .rows("CALL sys.vacuum(`table` => 'default.t', retain_hours => 0, force => true)")
            .get(0);

    assertThat(old).map(Path::of).noneMatch(Files::exists);
    assertThat(report.getField(1)).as("files deleted").isEqualTo(6L);
    assertThat(report.getField(3)).as("files left").isEqualTo(2L);
    assertThat(t.log.commit(4).info().operation()).isEqualTo("VACUUM END");
    assertThat(t.log.commit(4).info().operationMetrics()).containsEntry("numDeletedFiles", "6");
    assertThat(t.rows()).hasSize(12);
  }

  @Test
  void oldOrphansGoAtAnyDepth() throws IOException {
    MaintainedTable t = new MaintainedTable(dir, "").append(1, 2);
    List<Path> orphans =
        List.of(dir.resolve("t/x"), dir.resolve("t/a/x"), dir.resolve("t/a/b/c/d/x"));
    for (Path orphan : orphans) {
      Files.createDirectories(orphan.getParent());
      Files.setLastModifiedTime(Files.createFile(orphan), FileTime.fromMillis(0));
    }

    DeltaTable.forName(t.sql.env(), "t").vacuum();

    assertThat(orphans).noneMatch(Files::exists);
    assertThat(t.rows()).hasSize(2);
  }

  @Test
  void sparksSettingAllowsAShortRetentionToo() {
    MaintainedTable t = new MaintainedTable(dir, "");
    t.sql.set("spark.databricks.delta.retentionDurationCheck.enabled", "false");

    t.sql.run("VACUUM t RETAIN 0.5 HOURS");

    assertThat(t.log.commit(1).info().operationParameters()).containsValue("1800000");
  }
}
