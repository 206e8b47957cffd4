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

/** Builds the jars of users' jobs. {@code SqlJob.java} is compiled against the oldest Flink. */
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

  /** Returns the jar of {@code examples/mirror}, for a cluster that has some jars in lib. */
  public static Path mirrorExample(List<Path> lib) throws IOException {
    Path jar = Checkout.serverFolder("mirror-job").resolve("job.jar");
    Path source = Checkout.ROOT.resolve("examples/mirror/src/main/java/example/Mirror.java");
    compile(source, Flink.BUILT_ON, lib, jar.getParent());
    return add(jar, jar.resolveSibling("example/Mirror.class"), "example.Mirror");
  }

  private static Path addJob(Path jar) throws IOException {
    return add(jar, compiled(), "SqlJob");
  }

  private static Path add(Path jar, Path classFile, String mainClass) throws IOException {
    try (FileSystem inside = FileSystems.newFileSystem(jar, Map.of("create", true))) {
      Path entry = inside.getPath("/" + mainClass.replace('.', '/') + ".class");
      Files.createDirectories(entry.getParent());
      Files.copy(classFile, entry);
      Files.writeString(
          Files.createDirectories(inside.getPath("META-INF")).resolve("MANIFEST.MF"),
          "Manifest-Version: 1.0\nMain-Class: " + mainClass + "\n");
    }
    return jar;
  }

  private static synchronized Path compiled() throws IOException {
    if (compiled == null) {
      Path folder = Checkout.serverFolder("job");
      Path source = Checkout.ROOT.resolve("e2e-tests/cluster/src/test/resources/SqlJob.java");
      compile(source, Flink.OLDEST, List.of(Checkout.THIN), folder);
      compiled = folder.resolve("SqlJob.class");
    }
    return compiled;
  }

  private static void compile(Path source, String release, List<Path> lib, Path folder)
      throws IOException {
    String classPath;
    try (Stream<Path> flink = Files.list(Flink.jars(release))) {
      classPath =
          Stream.concat(flink, lib.stream()).map(Path::toString).collect(Collectors.joining(":"));
    }
    String[] arguments = {"-proc:none", "-cp", classPath, "-d", "" + folder, "" + source};
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments))
        .as("javac's exit code")
        .isZero();
  }
}
