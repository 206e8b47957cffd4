package dev.flinkdelta.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.e2e.cluster.harness.Checkout;
import dev.flinkdelta.e2e.cluster.harness.Commands;
import dev.flinkdelta.e2e.cluster.harness.Distribution;
import dev.flinkdelta.e2e.cluster.harness.FlinkCluster;
import dev.flinkdelta.e2e.cluster.harness.Shared;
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
  void theExampleRunsAgainstInstalledArtifactsAndAsOneJarOnABareCluster() throws Exception {
    // A repository that shares the user's downloads, but none of their copies of this project.
    Path repository = home.resolve("repository");
    Path downloads = Path.of(System.getProperty("local.repository"));
    linkAllBut("dev", downloads, repository);
    linkAllBut("flinkdelta", downloads.resolve("dev"), repository.resolve("dev"));
    maven(
        Checkout.ROOT,
        "-Djar.skipIfEmpty -pl flink-delta-sink,flink-delta-source -am jar:jar install:install");
    Commands.run(home, "cp", "-R", Checkout.ROOT.resolve("examples").toString(), "project");
    Path project = home.resolve("project");
    Commands.run(project, "rm", "-rf", "target");
    assertPrintsTheEvents(maven(project, "compile exec:exec"));

    // By hand, since Maven would shade the jars again to install them.
    String name = "flink-sql-connector-delta";
    Path installed = repository.resolve("dev/flinkdelta/" + name + "/" + Checkout.VERSION);
    Files.createDirectories(installed);
    Files.createSymbolicLink(installed.resolve(Checkout.BUNDLE.getFileName()), Checkout.BUNDLE);
    Files.copy(
        Checkout.ROOT.resolve(name + "/pom.xml"),
        installed.resolve(name + "-" + Checkout.VERSION + ".pom"));
    maven(project, "package -Pjob-jar");
    FlinkCluster cluster = Shared.bareFlink();
    cluster.run(project.resolve("target/flink-delta-example-1.jar"), home + "/events");
    assertPrintsTheEvents(Files.readString(cluster.taskManager(0).program().log()));
  }

  private String maven(Path folder, String arguments) throws Exception {
    String command = "mvn -B -q -Dquick -Dmaven.repo.local=\"$0\" " + arguments;
    return Commands.run(folder, "sh", "-c", command, home + "/repository");
  }

  private static void assertPrintsTheEvents(String output) {
    assertThat(output.lines().filter(line -> line.matches(".*event \\d on .*")))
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
