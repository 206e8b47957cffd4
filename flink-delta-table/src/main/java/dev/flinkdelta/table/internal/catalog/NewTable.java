package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.metastore.Reservation;
import dev.flinkdelta.table.internal.option.DeclaredOptions;
import java.util.Map;
import org.apache.flink.table.catalog.ObjectPath;

/**
 * Where the rows of a name that is being created or replaced will be.
 *
 * @param required the properties that the metastore asks of version 0
 */
record NewTable(ObjectPath name, TableRef table, Map<String, String> required) {
  /** Returns the declaration with the required properties, which it must not contradict. */
  DeclaredOptions complete(DeclaredOptions declared) {
    Map<String, String> properties = Reservation.complete(name, declared.properties(), required);
    return new DeclaredOptions(
        declared.path(), declared.options(), properties, declared.fsOptions());
  }

  Entry.Table entry(DeclaredOptions declared) {
    return declared.path() == null
        ? new Entry.Managed(table)
        : new Entry.External(table, declared.options());
  }
}
