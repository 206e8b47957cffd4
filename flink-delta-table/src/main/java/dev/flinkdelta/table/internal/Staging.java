package dev.flinkdelta.table.internal;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.metastore.Metastore;
import dev.flinkdelta.core.internal.metastore.Metastores;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import java.util.Map;
import org.apache.flink.table.catalog.StagedTable;

/**
 * What is left to do after the job of an atomic CREATE or REPLACE TABLE AS, whose one commit holds
 * the table and its rows. It travels in the job graph, and runs in the JobManager.
 */
@FunctionalInterface
public interface Staging extends StagedTable {
  /** For a name that exists already, or that appears together with the commit. */
  Staging NOTHING_LEFT = () -> {};

  /** Enters the name in the metastore that the options describe. */
  static Staging register(Map<String, String> catalogOptions, ObjectName name, Entry.Table table) {
    return () -> {
      try (Metastore metastore = Metastores.open(catalogOptions)) {
        if (!metastore.register(name, table)) {
          throw new DeltaException(
              "Another session has created %s meanwhile. The query's rows are in the table at %s."
                  .formatted(name, table.table()));
        }
      }
    };
  }

  @Override
  default void begin() {}

  @Override
  default void abort() {}
}
