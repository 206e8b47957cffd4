package dev.flinkdelta.catalogs.internal.hive;

import dev.flinkdelta.catalogs.internal.hivestyle.HiveStyleMetastore;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Metastore;
import dev.flinkdelta.core.internal.metastore.MetastoreProvider;
import dev.flinkdelta.core.internal.storage.Location;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Serves {@code 'catalog-type' = 'hive'}. */
public final class HiveProvider implements MetastoreProvider {
  @Override
  public String type() {
    return HiveServer.TYPE;
  }

  @Override
  public List<String> optionKeys() {
    return List.of(HiveSite.URI_OPTION, HiveSite.FOLDER_OPTION, HiveStyleMetastore.WAREHOUSE);
  }

  @Override
  public Metastore open(Map<String, String> options, Function<Location, TableRef> locator) {
    return new HiveStyleMetastore(HiveSite.server(options, System.getenv()), options, locator);
  }
}
