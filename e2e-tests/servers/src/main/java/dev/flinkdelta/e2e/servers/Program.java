package dev.flinkdelta.e2e.servers;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A server to start. It must bind to loopback, and keep its files under the temporary folder.
 *
 * @param image a container image that has the command on its path
 * @param command {@code java}, a name in {@link Tools}'s {@code bin} or a path under {@link Tools},
 *     then the arguments
 * @param log the file that takes its output; the server runs in that file's folder
 */
public record Program(
    String image, List<String> command, Map<String, String> environment, Path log) {
  public Program {
    environment = new HashMap<>(environment);
    // No test may ask a cloud's metadata service for credentials, or look for updates.
    environment.put("AWS_EC2_METADATA_DISABLED", "true");
    environment.put("MINIO_UPDATE", "off");
  }

  Path folder() {
    return Objects.requireNonNull(log.toAbsolutePath().getParent());
  }

  /** Returns the command as a local process takes it, with the path of its executable. */
  public List<String> localCommand() {
    String name = command.get(0);
    return runBy(name.equals("java") ? jdk(name) : Tools.path("bin").resolve(name)).command();
  }

  static Path jdk(String tool) {
    return Path.of(System.getProperty("java.home"), "bin", tool);
  }

  /** Returns the same arguments for another executable, such as another release of Java. */
  public Program runBy(Path executable) {
    List<String> changed = new ArrayList<>(command);
    changed.set(0, executable.toString());
    return new Program(image, changed, environment, log);
  }

  /** Returns a JVM that is tuned to start quickly. */
  public static Program java(List<String> arguments, Map<String, String> environment, Path log) {
    List<String> command = new ArrayList<>();
    command.addAll(List.of("java", "-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=256m"));
    command.addAll(List.of("-XX:+UseSerialGC", "-Xms256m", "-Djava.net.preferIPv4Stack=true"));
    command.addAll(arguments);
    return new Program("eclipse-temurin:17-jdk", command, environment, log);
  }
}
