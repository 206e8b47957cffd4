package dev.flinkdelta.e2e.cluster.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;

/** The checkout, and what the build left in it. */
public final class Checkout {
  public static final Path ROOT = Path.of(System.getProperty("project.root"));
  public static final String VERSION = System.getProperty("project.version");
  public static final Path THIN = connector("");
  public static final Path BUNDLE = connector("-bundle");
  public static final Path CATALOGS = connector("-catalogs");
  public static final Path UNIFORM = connector("-iceberg");

  private Checkout() {}

  private static Path connector(String suffix) {
    return ROOT.resolve(
        "flink-sql-connector-delta/target/flink-sql-connector-delta-" + VERSION + suffix + ".jar");
  }

  /** Returns the thin jar, and the Hadoop that a cluster must have for it. */
  public static List<Path> thinWithHadoop() {
    Stream<Path> hadoop =
        Stream.of(System.getProperty("java.class.path").split(":"))
            .filter(jar -> jar.matches(".*/(hadoop-client-(api|runtime)|commons-logging)-[^/]*"))
            .map(Path::of);
    return Stream.concat(Stream.of(THIN), hadoop).toList();
  }

  /** Returns an empty folder for a server. It outlasts the tests, so that its logs can be read. */
  public static Path serverFolder(String name) throws IOException {
    Path folder = ROOT.resolve("e2e-tests/cluster/target/servers").resolve(name);
    FileUtils.deleteDirectory(folder.toFile());
    return Files.createDirectories(folder);
  }
}
