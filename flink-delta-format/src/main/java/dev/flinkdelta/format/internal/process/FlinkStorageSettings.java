package dev.flinkdelta.format.internal.process;

import dev.flinkdelta.core.internal.storage.EngineSettings;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** Takes the settings that Flink's own file systems use from this process's config.yaml. */
public final class FlinkStorageSettings implements EngineSettings {
  private static final String HADOOP = "flink.hadoop.";
  private static final Map<String, String> RESPELLED =
      Map.of(
          "access-key",
          "access.key",
          "secret-key",
          "secret.key",
          "path-style-access",
          "path.style.access");

  @Override
  public Map<String, String> hadoopSettings() {
    return of(ProcessConfiguration.get().toMap());
  }

  /** Returns the entries of a Flink configuration that concern storage, under Hadoop's keys. */
  public static Map<String, String> of(Map<String, String> flink) {
    Map<String, String> hadoop = new HashMap<>();
    new TreeMap<>(flink)
        .forEach(
            (key, value) -> {
              if (key.startsWith(HADOOP)) {
                hadoop.put(key.substring(HADOOP.length()), value);
              } else if (key.startsWith("s3.") || key.startsWith("s3a.")) {
                String name = key.substring(key.indexOf('.') + 1);
                hadoop.putIfAbsent("fs.s3a." + RESPELLED.getOrDefault(name, name), value);
              } else if (key.startsWith("fs.")) {
                hadoop.put(key, value);
              }
            });
    return hadoop;
  }
}
