package dev.flinkdelta.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.e2e.cluster.harness.Checkout;
import dev.flinkdelta.e2e.cluster.harness.Commands;
import dev.flinkdelta.e2e.cluster.harness.Distribution;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the build hands to users works in a folder of theirs. */
class OutsideTheCheckoutTest {
  @TempDir Path home;

  @Test
  void theArchiveRunsTheCommand() throws Exception {
    String sql = "CREATE TABLE t AS SELECT 42 AS answer; SELECT * FROM t";
    String command = Distribution.unpack(home).toString();
    assertThat(Commands.run(home, command, "sql", "--format", "json", "-e", sql).lines())
        .contains("{\"answer\":42}");
  }

  @Test
  void theExampleBuildsAndRunsAgainstInstalledArtifacts() throws Exception {
    // A repository that shares the user's downloads, but none of their copies of this project.
    Path repository = home.resolve("repository");
    Path downloads = Path.of(System.getProperty("local.repository"));
    linkAllBut("dev", downloads, repository);
    linkAllBut("flinkdelta", downloads.resolve("dev"), repository.resolve("dev"));
    String maven = "mvn -B -q -Dquick -Dmaven.repo.local=\"$0\" ";
    String install = "-pl flink-delta-sink,flink-delta-source -am jar:jar install:install";
    Commands.run(
        Checkout.ROOT, "sh", "-c", maven + "-Djar.skipIfEmpty " + install, "" + repository);

    Commands.run(home, "cp", "-R", Checkout.ROOT.resolve("examples").toString(), "project");
    String output =
        Commands.run(
            home.resolve("project"),
            "sh",
            "-c",
            "rm -rf target && " + maven + "compile exec:exec",
            repository.toString());
    assertThat(output.lines().filter(line -> line.contains("event ")))
        .hasSize(5)
        .anyMatch(line -> line.endsWith("event 5 on 2026-01-02"));
  }

  private static void linkAllBut(String name, Path from, Path to) throws IOException {
    Files.createDirectories(to);
    try (Stream<Path> entries = Files.isDirectory(from) ? Files.list(from) : Stream.empty()) {
      for (Path entry : entries.filter(entry -> !entry.endsWith(name)).toList()) {
        Files.createSymbolicLink(to.resolve(entry.getFileName()), entry);
      }
    }
  }
}
