package dev.flinkdelta.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoTest {
  @Test
  void everyEventArrivesOnceThroughTheCrash(@TempDir Path dir) {
    Run demo = Run.of("demo", "--events", "3000", "--warehouse", dir.toString());

    assertThat(demo.lines()).anyMatch(line -> line.contains("failed on purpose"));
    assertThat(demo.out()).contains("exactly once", "sql --warehouse " + dir);
    String count = "SELECT COUNT(*) n, SUM(id) total FROM events";
    assertThat(Run.of("sql", "-w", dir.toString(), "--format", "json", "-e", count).lines())
        .containsExactly("{\"n\":3000,\"total\":4501500}");
  }
}
