package dev.flinkdelta.catalogs.internal.glue;

import dev.flinkdelta.catalogs.internal.hivestyle.HiveStyleMetastore;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Metastore;
import dev.flinkdelta.core.internal.metastore.MetastoreProvider;
import dev.flinkdelta.core.internal.storage.Location;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Serves {@code 'catalog-type' = 'glue'}. */
public final class GlueProvider implements MetastoreProvider {
  @Override
  public String type() {
    return GlueServer.TYPE;
  }

  @Override
  public List<String> optionKeys() {
    return List.of(
        GlueServer.REGION,
        GlueServer.ENDPOINT,
        GlueServer.CATALOG_ID,
        HiveStyleMetastore.WAREHOUSE);
  }

  @Override
  public Metastore open(Map<String, String> options, Function<Location, TableRef> locator) {
    return new HiveStyleMetastore(GlueServer.of(options), options, locator);
  }
}
