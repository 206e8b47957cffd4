package dev.flinkdelta.table.internal.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.format.testing.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(TestCluster.class)
class LogProceduresTest {
  @Test
  void checkpointCompactAndCleanByHand(@TempDir Path dir) throws IOException {
    MaintainedTable t = new MaintainedTable(dir, "").append(1, 1).append(1, 1);

    assertThat(t.sql.query("CALL sys.checkpoint('t')")).containsExactly("2, true");
    assertThat(t.sql.query("CALL sys.checkpoint('t')")).containsExactly("2, false");
    t.append(1, 1).append(1, 1);
    assertThat(t.sql.query("CALL sys.compact_log(`table` => 't')")).containsExactly("3, 4, true");
    assertThat(t.sql.query("CALL sys.clean_log('t')")).containsExactly("0, 0, 0");
    for (int version = 0; version <= 2; version++) {
      Files.setLastModifiedTime(
          Path.of(t.log.commitFile(version).path()), FileTime.fromMillis(version));
    }
    Row cleaned = t.sql.rows("CALL sys.clean_log('t')").get(0);

    assertThat(cleaned.getField(2)).isEqualTo(2L);
    assertThat(t.log.history().versions()).containsExactly(2L, 3L, 4L);
    assertThat(dir.resolve("t/_delta_log/%020d.%020d.compacted.json".formatted(3, 4))).exists();
    assertThat(t.rows()).hasSize(4);
  }
}
