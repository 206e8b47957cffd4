package dev.flinkdelta.format.internal.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProcessConfigurationTest {
  @TempDir Path dir;

  @Test
  void temporaryFilesAreSpreadOverThoseOfFlinksDirectoriesThatExist() throws IOException {
    Path first = Files.createDirectory(dir.resolve("a"));
    Path second = Files.createDirectory(dir.resolve("b"));
    Files.writeString(
        dir.resolve("config.yaml"),
        "io:\n  tmp:\n    dirs: %s,%s,%s\n".formatted(first, dir.resolve("absent"), second));

    Configuration config = ProcessConfiguration.load(dir.toString());

    assertThat(Stream.generate(() -> ProcessConfiguration.temporaryDirectory(config)).limit(20))
        .containsOnly(first, second);
  }

  @Test
  void withoutAConfigurationTheyGoToTheJvmsDirectory() {
    assertThat(ProcessConfiguration.temporaryDirectory(ProcessConfiguration.load(dir.toString())))
        .isEqualTo(Path.of(System.getProperty("java.io.tmpdir")));
  }
}
