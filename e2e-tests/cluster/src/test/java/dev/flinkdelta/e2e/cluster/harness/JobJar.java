package dev.flinkdelta.e2e.cluster.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Builds the jar of {@code SqlJob.java}, which is compiled against the oldest Flink. */
public final class JobJar {
  private static Path compiled;

  private JobJar() {}

  /** Returns a jar for a cluster that has the connector in {@code lib/}. */
  public static Path alone(Path folder) throws IOException {
    return addJob(folder.resolve("job.jar"));
  }

  /** Returns a jar that holds the connector too. */
  public static Path withConnector(Path folder) throws IOException {
    return addJob(Files.copy(Checkout.BUNDLE, folder.resolve("job.jar")));
  }

  private static Path addJob(Path jar) throws IOException {
    try (FileSystem inside = FileSystems.newFileSystem(jar, Map.of("create", true))) {
      Files.copy(compiled(), inside.getPath("SqlJob.class"));
      Files.writeString(
          Files.createDirectories(inside.getPath("META-INF")).resolve("MANIFEST.MF"),
          "Manifest-Version: 1.0\nMain-Class: SqlJob\n");
    }
    return jar;
  }

  private static synchronized Path compiled() throws IOException {
    if (compiled == null) {
      Path folder = Checkout.serverFolder("job");
      Path source = Checkout.ROOT.resolve("e2e-tests/cluster/src/test/resources/SqlJob.java");
      String classPath;
      try (Stream<Path> flink = Files.list(Flink.jars(Flink.OLDEST))) {
        classPath = flink.map(jar -> jar + ":").collect(Collectors.joining()) + Checkout.THIN;
      }
      List<String> arguments = List.of("-cp", classPath, "-d", "" + folder, "" + source);
      assertThat(
              ToolProvider.getSystemJavaCompiler()
                  .run(null, null, null, arguments.toArray(String[]::new)))
          .as("javac's exit code")
          .isZero();
      compiled = folder.resolve("SqlJob.class");
    }
    return compiled;
  }
}
