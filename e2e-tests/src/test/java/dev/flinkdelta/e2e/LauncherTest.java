package dev.flinkdelta.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.e2e.harness.Lineitem;
import dev.flinkdelta.e2e.harness.Spark;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code ./flink-delta} itself, which builds the command if need be. */
@Tag("slow")
class LauncherTest {
  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void loadsACsvFileFromAnyFolderAndLocale(@TempDir Path dir) throws Exception {
    Path csv = dir.resolve("lineitem.csv");
    int rows = Lineitem.writeCsv(csv, 0.0005);
    Files.writeString(
        dir.resolve("load.sql"),
        Lineitem.flinkTable(dir.relativize(csv)) + "; CREATE TABLE lineitem AS SELECT * FROM csv;");
    String launcher = Path.of(System.getProperty("project.root"), "flink-delta").toString();
    // The shell spells the non-ASCII argument, whatever this JVM's own locale is.
    String query = "\"SELECT COUNT(*) n, '$(printf '\\303\\251')' s FROM lineitem\"";
    ProcessBuilder command =
        new ProcessBuilder(
                "sh", "-c", "exec \"$0\" sql --format json -f load.sql -e " + query, launcher)
            .directory(dir.toFile())
            .redirectOutput(dir.resolve("out").toFile())
            .redirectError(dir.resolve("err").toFile());
    command.environment().put("LC_ALL", "C");
    command.environment().remove("FLINK_DELTA_WAREHOUSE");

    Process process = command.start();
    try {
      assertThat(process.waitFor()).as(Files.readString(dir.resolve("err"))).isZero();
    } finally {
      process.destroy();
    }

    List<String> printed = Files.readAllLines(dir.resolve("out"));
    assertThat(printed).containsExactly("{\"n\":" + rows + ",\"s\":\"é\"}");
    assertThat(Spark.read(dir.resolve("warehouse/lineitem")))
        .containsExactlyInAnyOrderElementsOf(Lineitem.readInSpark(csv));
  }
}
