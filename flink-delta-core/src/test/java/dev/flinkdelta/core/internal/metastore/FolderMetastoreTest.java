package dev.flinkdelta.core.internal.metastore;

import dev.flinkdelta.core.testing.MetastoreContract;
import java.util.Map;

class FolderMetastoreTest extends MetastoreContract {
  @Override
  protected Map<String, String> options() {
    return Map.of("warehouse", warehouse.toString());
  }
}
