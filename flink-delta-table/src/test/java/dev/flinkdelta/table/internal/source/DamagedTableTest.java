package dev.flinkdelta.table.internal.source;

import static dev.flinkdelta.format.testing.ModelTable.ids;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.dv.DeletionVectors;
import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.table.testing.SqlSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(TestCluster.class)
class DamagedTableTest {
  @ParameterizedTest(name = "{1} {0}")
  @CsvSource({
    "commit, truncated",
    "commit, missing",
    "data, missing",
    "data, truncated",
    "data, altered",
    "vector, missing",
    "vector, altered"
  })
  void damageIsAnErrorThatNamesTheFileAndNeverFewerRows(
      String kind, String damage, @TempDir Path dir) throws IOException {
    ModelTable table = ModelTable.create(dir, "delta.enableDeletionVectors", "true");
    AddFile data =
        table.append(ids(0, 1000)).delete(row -> (Long) row.get(0) % 3 == 0).files().get(0);
    Path file =
        switch (kind) {
          case "commit" -> dir.resolve("_delta_log/00000000000000000001.json");
          case "data" -> dir.resolve(data.path());
          default ->
              Path.of(
                  DeletionVectors.location(table.ref().root(), data.deletionVector())
                      .orElseThrow()
                      .path());
        };
    byte[] bytes = Files.readAllBytes(file);
    switch (damage) {
      case "missing" -> Files.delete(file);
      case "truncated" -> Files.write(file, Arrays.copyOf(bytes, bytes.length - 20));
      default -> {
        bytes[100] ^= 1;
        Files.write(file, bytes);
      }
    }
    SqlSession sql = SqlSession.batch().run("CREATE TABLE t (id BIGINT)" + SqlSession.with(dir));

    assertThatThrownBy(() -> sql.query("SELECT * FROM t"))
        .isInstanceOf(DeltaException.class)
        .hasMessageContaining(file.getFileName().toString());
  }
}
