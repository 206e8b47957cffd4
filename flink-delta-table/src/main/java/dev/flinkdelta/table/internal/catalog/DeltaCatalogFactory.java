package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.metastore.Metastore;
import dev.flinkdelta.core.internal.metastore.Metastores;
import dev.flinkdelta.core.internal.text.Spelling;
import dev.flinkdelta.table.internal.option.SelfCheckingFactory;
import dev.flinkdelta.table.internal.session.DeltaCatalog;
import dev.flinkdelta.table.internal.session.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.factories.CatalogFactory;

/** The catalog {@code 'type' = 'delta'}. */
public class DeltaCatalogFactory extends SelfCheckingFactory implements CatalogFactory {

  private static final String DEFAULT_DATABASE = "default-database";

  private static final List<String> KEYS =
      List.of(DEFAULT_DATABASE, Metastores.TYPE, "type", "property-version");

  /** The same catalog under the name that the official connector gave its own. */
  public static final class Alias extends DeltaCatalogFactory {
    @Override
    public String factoryIdentifier() {
      return "delta-catalog";
    }
  }

  @Override
  public String factoryIdentifier() {
    return DeltaCatalog.TYPE;
  }

  @Override
  public Catalog createCatalog(Context context) {
    Map<String, String> options = context.getOptions();
    List<String> keys = new ArrayList<>(Metastores.provider(options).optionKeys());
    keys.addAll(KEYS);
    for (String key : options.keySet()) {
      if (!keys.contains(key) && !key.startsWith("fs.")) {
        throw new DeltaException(
            "Unknown catalog option '"
                + key
                + "'. "
                + Spelling.suggest(key, keys).orElse("Its options are " + keys + "."));
      }
    }
    return new MetastoreCatalog(
        new Names(context.getName(), options),
        options.getOrDefault(DEFAULT_DATABASE, Metastore.DEFAULT_DATABASE),
        Session.of(context.getConfiguration()));
  }
}
