package dev.flinkdelta.format.internal.process;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigConstants;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.GlobalConfiguration;
import org.jspecify.annotations.Nullable;

/** This process's config.yaml. Flink shows a sink or a source none of its process's settings. */
public final class ProcessConfiguration {
  private static final AtomicInteger TURN = new AtomicInteger();

  private static @Nullable Configuration loaded;

  private ProcessConfiguration() {}

  /** Returns the settings, which are none outside a Flink distribution. */
  static synchronized Configuration get() {
    if (loaded == null) {
      loaded = load(System.getenv(ConfigConstants.ENV_FLINK_CONF_DIR));
    }
    return loaded;
  }

  /** Returns each of the directories in {@code io.tmp.dirs} in turn, or else the JVM's. */
  public static Path temporaryDirectory() {
    return temporaryDirectory(get());
  }

  static Path temporaryDirectory(Configuration config) {
    List<Path> usable =
        config.getOptional(CoreOptions.TMP_DIRS).stream()
            .flatMap(list -> Stream.of(ConfigurationUtils.splitPaths(list)))
            .map(Path::of)
            .filter(Files::isDirectory)
            .toList();
    return usable.isEmpty()
        ? Path.of(System.getProperty("java.io.tmpdir"))
        : usable.get(Math.floorMod(TURN.getAndIncrement(), usable.size()));
  }

  static Configuration load(@Nullable String folder) {
    return folder != null && new File(folder, GlobalConfiguration.getFlinkConfFilename()).isFile()
        ? GlobalConfiguration.loadConfiguration(folder)
        : new Configuration();
  }
}
