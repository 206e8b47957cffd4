package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.internal.metastore.Metastores;
import dev.flinkdelta.table.internal.option.SelfCheckingFactory;
import dev.flinkdelta.table.internal.session.DeltaCatalog;
import dev.flinkdelta.table.internal.session.Session;
import java.util.Map;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.factories.CatalogFactory;

/** The catalog {@code 'type' = 'delta'}. */
public class DeltaCatalogFactory extends SelfCheckingFactory implements CatalogFactory {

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
    Metastores.checkKeys(options);
    return new MetastoreCatalog(
        new NameResolver(context.getName(), options),
        Metastores.defaultDatabase(options),
        Session.of(context.getConfiguration()));
  }
}
