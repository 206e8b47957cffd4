package dev.flinkdelta.e2e.cluster.harness;

import dev.flinkdelta.e2e.servers.Program;
import dev.flinkdelta.e2e.servers.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A release of Flink as a user has set it up: its jars, what else is in lib, and its Java. */
public final class Flink {
  /** The release that the connector is compiled against. */
  public static final String BUILT_ON = "2.2.1";

  /** The oldest release that the connector runs on. */
  public static final String OLDEST = "1.20.3";

  /** The release whose jars are the binary distribution's. The others' are Maven's. */
  public static final String DISTRIBUTION = "2.1.0";

  /** Every release that the manual names. */
  public static final List<String> RELEASES =
      List.of(OLDEST, "2.0.0", DISTRIBUTION, BUILT_ON, "2.3.0");

  private static final List<String> OPENED =
      List.of("java.lang", "java.net", "java.nio", "java.util", "java.util.concurrent.atomic");

  private final String release;
  private final List<Path> lib;
  private final boolean java21;

  private Flink(String release, List<Path> lib, boolean java21) {
    this.release = release;
    this.lib = lib;
    this.java21 = java21;
  }

  public static Flink of(String release, Path... lib) {
    return new Flink(release, List.of(lib), false);
  }

  public Flink onJava21() {
    return new Flink(release, lib, true);
  }

  /** Returns the folder of a release's own jars. */
  public static Path jars(String release) {
    return Tools.path(
        release.equals(DISTRIBUTION) ? "flink-distribution/home/lib" : "flink-" + release + "/lib");
  }

  /**
   * Returns Flink CDC's jars. Its own come first, since they replace some of Debezium's classes.
   */
  public static List<Path> cdcJars() throws IOException {
    try (Stream<Path> jars = Files.list(Tools.path("flink-cdc/lib"))) {
      return jars.sorted(
              Comparator.comparing(jar -> !jar.getFileName().toString().startsWith("flink-c")))
          .toList();
    }
  }

  /** Returns a JVM of this Flink, whose configuration, temporary files and log are in a folder. */
  Program program(Path folder, String name, String... main)
      throws IOException, InterruptedException {
    // Soft references are cleared at once, so that only real leaks keep a class loader alive.
    List<String> arguments = new ArrayList<>(List.of("-Xmx1536m", "-XX:SoftRefLRUPolicyMSPerMB=0"));
    OPENED.forEach(opened -> arguments.add("--add-opens=java.base/" + opened + "=ALL-UNNAMED"));
    arguments.add("-Djava.io.tmpdir=" + Files.createDirectories(folder.resolve("tmp")));
    arguments.add("-Dorg.slf4j.simpleLogger.showDateTime=true");
    arguments.add("-Dorg.apache.logging.log4j.level=INFO");
    arguments.addAll(Shared.certificate().jvmOptions());
    arguments.addAll(List.of("-cp", classPath()));
    arguments.addAll(List.of(main));
    Program program =
        Program.java(
            arguments, Map.of("FLINK_CONF_DIR", folder.toString()), folder.resolve(name + ".log"));
    return java21 ? program.runBy(Tools.path("java-21/bin/java")) : program;
  }

  boolean hasSqlClient() {
    return release.equals(DISTRIBUTION);
  }

  private String classPath() {
    List<Path> own = new ArrayList<>(List.of(jars(release).resolve("*")));
    if (hasSqlClient()) {
      own.add(Tools.path("flink-distribution/home/opt").resolve("*"));
      own.add(Tools.path("flink-sql-gateway/lib").resolve("*"));
    }
    return Stream.concat(own.stream(), lib.stream())
        .map(Path::toString)
        .collect(Collectors.joining(":"));
  }
}
