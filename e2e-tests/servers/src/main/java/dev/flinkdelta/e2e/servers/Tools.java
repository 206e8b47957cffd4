package dev.flinkdelta.e2e.servers;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;

/** What {@code .ci/install-servers} installs. */
public final class Tools {
  private Tools() {}

  /** Returns an installed file or folder, such as {@code bin/minio}. */
  public static Path path(String name) {
    Path path = root().resolve(name);
    if (!Files.exists(path)) {
      throw new IllegalStateException(path + " is missing. Run .ci/install-servers.");
    }
    return path;
  }

  static Path root() {
    // .ci/run installs while Maven builds, and this file exists until it is done.
    String installing = System.getenv("FLINK_DELTA_INSTALLING");
    while (installing != null && Files.exists(Path.of(installing))) {
      LockSupport.parkNanos(200_000_000);
    }
    String chosen = System.getenv().getOrDefault("FLINK_DELTA_TOOLS", "");
    String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
    return Path.of(chosen.isEmpty() ? home + "/.cache/flink-delta" : chosen).toAbsolutePath();
  }
}
