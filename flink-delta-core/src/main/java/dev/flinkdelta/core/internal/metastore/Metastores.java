package dev.flinkdelta.core.internal.metastore;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.text.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.Function;

/** Opens the metastore that a catalog's options describe. */
public final class Metastores {
  public static final String TYPE = "catalog-type";
  private static final String DEFAULT_DATABASE = "default-database";

  private Metastores() {}

  /** Opens it for tables that need no {@code fs.*} options besides the catalog's. */
  public static Metastore open(Map<String, String> options) {
    return open(options, location -> TableRef.of(location.toString(), options));
  }

  /** Opens it as {@link MetastoreProvider#open} does. */
  public static Metastore open(Map<String, String> options, Function<Location, TableRef> locator) {
    return provider(options).open(options, locator);
  }

  /** Returns the provider that the options choose, which by default is the folder's. */
  public static MetastoreProvider provider(Map<String, String> options) {
    String type = options.getOrDefault(TYPE, FolderMetastore.TYPE);
    List<MetastoreProvider> providers = new ArrayList<>(List.of(new FolderMetastore.Provider()));
    ServiceLoader.load(MetastoreProvider.class, Metastores.class.getClassLoader())
        .forEach(providers::add);
    // The official connector's name for a catalog that needs no server.
    String wanted = type.equals("in-memory") ? FolderMetastore.TYPE : type;
    return providers.stream()
        .filter(provider -> provider.type().equalsIgnoreCase(wanted))
        .findFirst()
        .orElseThrow(
            () ->
                new DeltaException(
                    "Unknown 'catalog-type' = '%s'. The class path has %s. %s"
                        .formatted(
                            type,
                            providers.stream().map(MetastoreProvider::type).toList(),
                            providers.size() > 1
                                ? "Choose one of those, or declare tables with 'connector' = 'delta' in another catalog."
                                : "For 'unity', 'hive' and 'glue', put flink-sql-connector-delta-VERSION-catalogs.jar beside the connector's jar in Flink's lib/, or depend on flink-delta-catalogs.")));
  }

  /** Refuses a key that neither the chosen metastore nor every Delta catalog takes. */
  public static void checkKeys(Map<String, String> options) {
    List<String> keys = new ArrayList<>(provider(options).optionKeys());
    keys.addAll(List.of(DEFAULT_DATABASE, TYPE, "type", "property-version"));
    for (String key : options.keySet()) {
      if (!keys.contains(key) && !key.startsWith("fs.")) {
        throw new DeltaException(
            "Unknown catalog option '%s'. %s"
                .formatted(
                    key, Spelling.suggest(key, keys).orElse("Its options are " + keys + ".")));
      }
    }
    if (!options.getOrDefault("type", "delta").matches("(?i)delta(-catalog)?")) {
      throw new DeltaException(
          "A Delta catalog's 'type' is 'delta'. Choose its metastore with 'catalog-type'.");
    }
  }

  /** Returns the database of a name that gives none. */
  public static String defaultDatabase(Map<String, String> options) {
    return options.getOrDefault(DEFAULT_DATABASE, Metastore.DEFAULT_DATABASE);
  }
}
