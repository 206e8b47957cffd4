package dev.flinkdelta.core.internal.metastore;

import dev.flinkdelta.core.testing.InMemoryMetastore;
import dev.flinkdelta.core.testing.MetastoreContract;
import java.util.Map;

class InMemoryMetastoreTest extends MetastoreContract {
  @Override
  protected Map<String, String> options() {
    return Map.of(Metastores.TYPE, InMemoryMetastore.TYPE, "warehouse", warehouse.toString());
  }

  @Override
  protected boolean keepsDefinitions() {
    return false;
  }

  @Override
  protected boolean renames() {
    return false;
  }

  @Override
  protected boolean addForeignTable(ObjectName table) {
    ((InMemoryMetastore) metastore).put(table, new Entry.Foreign("an Iceberg table"));
    return true;
  }
}
