package dev.flinkdelta.core.internal.metastore;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Supplies one type of metastore. Found by {@link java.util.ServiceLoader}. */
public interface MetastoreProvider {
  /** Returns the value of {@code catalog-type} that chooses this provider. */
  String type();

  /** Returns the keys of the options that it takes, besides {@code fs.*}. */
  List<String> optionKeys();

  /**
   * Opens the metastore.
   *
   * @param options the catalog's options, which may hold secrets
   * @param locator gives a location's handle with the user's {@code fs.*} options for it; every
   *     handle that the metastore gives out starts from this one
   */
  Metastore open(Map<String, String> options, Function<Location, TableRef> locator);
}
