package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.text.Spelling;
import dev.flinkdelta.table.internal.factory.SelfCheckingFactory;
import dev.flinkdelta.table.internal.session.Session;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.factories.CatalogFactory;

/** The catalog {@code 'type' = 'delta'}. */
public class DeltaCatalogFactory extends SelfCheckingFactory implements CatalogFactory {
  static final String IDENTIFIER = "delta";

  private static final String WAREHOUSE = "warehouse";
  private static final String DEFAULT_DATABASE = "default-database";
  private static final String CATALOG_TYPE = "catalog-type";
  private static final List<String> KEYS =
      List.of(WAREHOUSE, DEFAULT_DATABASE, CATALOG_TYPE, "type", "property-version");

  /** The same catalog under the name that the official connector gave its own. */
  public static final class Alias extends DeltaCatalogFactory {
    @Override
    public String factoryIdentifier() {
      return "delta-catalog";
    }
  }

  @Override
  public String factoryIdentifier() {
    return IDENTIFIER;
  }

  @Override
  public Catalog createCatalog(Context context) {
    Map<String, String> options = context.getOptions();
    for (String key : options.keySet()) {
      if (!KEYS.contains(key) && !key.startsWith("fs.")) {
        throw new DeltaException(
            "Unknown catalog option '"
                + key
                + "'. Did you mean '"
                + Spelling.nearest(key, KEYS)
                + "'?");
      }
    }
    if (!options.getOrDefault(CATALOG_TYPE, "in-memory").equals("in-memory")) {
      throw new DeltaException(
          "A Delta catalog uses no metastore. Leave out 'catalog-type' and set 'warehouse', or"
              + " declare tables with 'connector' = 'delta' in a Hive catalog.");
    }
    String warehouse = options.get(WAREHOUSE);
    String scratch =
        Path.of(System.getProperty("java.io.tmpdir"), "flink-delta-names-" + UUID.randomUUID())
            .toString();
    return new DeltaCatalog(
        context.getName(),
        new Warehouse(TableRef.of(warehouse == null ? scratch : warehouse, options)),
        warehouse != null,
        options.getOrDefault(DEFAULT_DATABASE, Warehouse.DEFAULT_DATABASE),
        Session.of(context.getConfiguration()));
  }
}
