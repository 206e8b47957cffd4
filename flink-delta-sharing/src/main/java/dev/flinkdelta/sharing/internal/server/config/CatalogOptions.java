package dev.flinkdelta.sharing.internal.server.config;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.metastore.Metastores;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/** Reads the options of CREATE CATALOG from YAML: the server's block, or the command's file. */
public final class CatalogOptions {
  private CatalogOptions() {}

  /** Reads a file that holds nothing else. */
  public static Map<String, String> read(Path file) {
    return of(YamlValue.read(file));
  }

  static Map<String, String> of(YamlValue block) {
    Map<String, String> options = new TreeMap<>();
    block.entries().forEach((key, value) -> options.put(key, value.textOrEmpty()));
    block
        .find("warehouse")
        .ifPresent(value -> options.put("warehouse", ShareReader.location(value).toString()));
    try {
      Metastores.checkKeys(options);
    } catch (DeltaException e) {
      throw block.mistake("is wrong. " + e.getMessage());
    }
    return options;
  }
}
