package dev.flinkdelta.core.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** The Delta project's golden tables, from {@code ../shared}, unpacked once per JVM. */
public final class GoldenTables {
  private static Path unpacked;

  private GoldenTables() {}

  /** Returns a table's folder, which tests share and must not change. */
  public static Path table(String name) {
    return root().resolve("tables").resolve(name);
  }

  /** Returns the folder of Spark's answers: NAME.jsonl, NAME@V.jsonl and NAME.error. */
  public static Path expected() {
    return root().resolve("expected");
  }

  public static List<String> names() throws IOException {
    try (Stream<Path> tables = Files.list(root().resolve("tables"))) {
      return tables.map(table -> table.getFileName().toString()).sorted().toList();
    }
  }

  /** Copies a table to a folder that does not exist yet, for a test that changes it. */
  public static Path copy(String name, Path target) throws IOException {
    try (Stream<Path> tree = Files.walk(table(name))) {
      for (Path file : tree.toList()) {
        Files.copy(file, target.resolve(table(name).relativize(file).toString()));
      }
    }
    return target;
  }

  private static synchronized Path root() {
    if (unpacked == null) {
      Path archive =
          Path.of(System.getProperty("project.root", ".."))
              .resolve("../shared/tables/golden.tar.gz");
      if ("true".equals(System.getenv("CI"))) {
        assertThat(archive).as("the golden tables, which CI must have").exists();
      }
      Assumptions.assumeTrue(Files.exists(archive), "../shared is absent");
      try {
        String name = "golden-" + System.getProperty("test.fork", "fork1");
        Path folder = Files.createDirectories(Path.of("target", name).toAbsolutePath());
        Process tar =
            new ProcessBuilder("tar", "-xzf", archive.toString(), "-C", folder.toString()).start();
        assertThat(tar.waitFor()).as("tar's exit code").isZero();
        unpacked = folder;
      } catch (IOException | InterruptedException e) {
        throw new IllegalStateException("Cannot unpack " + archive, e);
      }
    }
    return unpacked;
  }
}
