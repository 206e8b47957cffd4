package dev.flinkdelta.sharing.internal.client;

import dev.flinkdelta.table.internal.option.SelfCheckingFactory;
import dev.flinkdelta.table.internal.session.FlinkTables;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.factories.CatalogFactory;

/** The catalog {@code 'type' = 'delta-sharing'}. */
public final class SharingCatalogFactory extends SelfCheckingFactory implements CatalogFactory {

  @Override
  public String factoryIdentifier() {
    return FlinkTables.SHARING_CONNECTOR;
  }

  @Override
  public Catalog createCatalog(Context context) {
    SharingOptions options = SharingOptions.ofCatalog(context.getOptions());
    Shares shares = new Shares(options);
    // Asking now also shows a bad profile at once.
    String first = shares.databases().findFirst().orElse("default");
    return new SharingCatalog(
        context.getName(),
        options.config().getOptional(SharingOptions.DEFAULT_DATABASE).orElse(first),
        shares);
  }
}
