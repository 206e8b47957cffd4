package dev.flinkdelta.core.internal.metastore;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.Function;

/** Opens the metastore that a catalog's options describe. */
public final class Metastores {
  public static final String TYPE = "catalog-type";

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
                    "Unknown 'catalog-type' = '%s'. The class path has %s. Choose one of those, or declare tables with 'connector' = 'delta' in another catalog."
                        .formatted(
                            type, providers.stream().map(MetastoreProvider::type).toList())));
  }
}
