package dev.flinkdelta.cli.internal.command;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.sharing.internal.server.config.CatalogOptions;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where the tables that have a name live. */
final class CatalogOption {
  @Option(
      names = {"-w", "--warehouse"},
      paramLabel = "DIR",
      description = "The Delta catalog's folder. Default: $$FLINK_DELTA_WAREHOUSE, or ./warehouse.")
  @Nullable String folder;

  @Option(
      names = "--catalog",
      paramLabel = "FILE",
      description = "A YAML file with the options of CREATE CATALOG, in place of a folder.")
  @Nullable Path file;

  /** Returns the options of CREATE CATALOG, which may hold secrets. */
  Map<String, String> options() {
    if (file == null) {
      String usual = System.getenv().getOrDefault("FLINK_DELTA_WAREHOUSE", "warehouse");
      return Map.of("warehouse", Sessions.location(Objects.requireNonNullElse(folder, usual)));
    } else if (folder != null) {
      throw new DeltaException(
          "--catalog cannot go with --warehouse. Put 'warehouse' into " + file + ".");
    }
    return CatalogOptions.read(file);
  }
}
