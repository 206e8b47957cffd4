package dev.flinkdelta.e2e.servers;

import java.nio.file.Files;
import java.nio.file.Path;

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
    String chosen = System.getenv().getOrDefault("FLINK_DELTA_TOOLS", "");
    String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
    return Path.of(chosen.isEmpty() ? home + "/.cache/flink-delta" : chosen).toAbsolutePath();
  }
}
