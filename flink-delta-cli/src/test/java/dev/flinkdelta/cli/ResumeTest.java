package dev.flinkdelta.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ResumeTest {
  private static final int ROWS = 600;

  @TempDir Path dir;

  private String settings(int rowsPerSecond) {
    return """
        CREATE TABLE IF NOT EXISTS t (id INT);
        CREATE TEMPORARY TABLE numbers (id INT) WITH ('connector' = 'datagen', 'rows-per-second' = '%d',
          'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '%d');
        SET 'execution.runtime-mode' = 'streaming'; SET 'parallelism.default' = '1';
        SET 'execution.checkpointing.interval' = '200 ms'; SET 'restart-strategy.type' = 'none';
        SET 'execution.checkpointing.dir' = '%s';
        """
        .formatted(rowsPerSecond, ROWS, dir.resolve("checkpoints").toUri());
  }

  /** Returns an INSERT that fails at the given row. */
  private static String insert(int failAt) {
    return "INSERT INTO t SELECT id + 0 * (1 / (id - %d)) FROM numbers;".formatted(failAt);
  }

  private Run run(String sql) {
    return Run.of("sql", "-w", dir.toString(), "--format", "json", "-e", settings(100) + sql);
  }

  private static String advice(String output) {
    assertThat(output).contains("To resume");
    return output.lines().filter(line -> line.startsWith("  SET ")).findFirst().orElseThrow();
  }

  @Test
  void followingTheAdviceAfterASignalAndAfterAFailureWritesEachRowOnce() throws Exception {
    Path output = dir.resolve("output");
    // Slowly, so that the input cannot end before a late first commit and the signal.
    Process process =
        Run.inOwnJvm("1g", "sql", "-w", dir.toString(), "-e", settings(10) + insert(-1))
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      while (process.isAlive()
          && !Files.exists(dir.resolve("t/_delta_log/%020d.json".formatted(1)))) {
        Thread.sleep(20);
      }
      process.destroy();
      assertThat(process.waitFor()).as(Files.readString(output)).isEqualTo(143);
    } finally {
      process.destroyForcibly();
    }
    String afterSignal = advice(Files.readString(output));

    Run failed = run(afterSignal + insert(ROWS - 20));
    assertThat(failed.exit()).isOne();
    String afterFailure = advice(failed.err());

    // The second INSERT shows that the recovery path holds for one job only.
    Run finished =
        run(
            afterFailure
                + insert(-1)
                + "INSERT INTO t VALUES (0); RESET; SELECT COUNT(*) n, COUNT(DISTINCT id) d FROM t");
    assertThat(finished.lines()).containsExactly("{\"n\":601,\"d\":601}");
  }
}
