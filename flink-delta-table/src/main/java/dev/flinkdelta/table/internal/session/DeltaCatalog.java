package dev.flinkdelta.table.internal.session;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.table.internal.option.DeclaredOptions;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogTable;

/** What statements need of a Delta catalog beyond Flink's interface. */
public interface DeltaCatalog extends Catalog {
  /** The value of {@code type} in CREATE CATALOG. */
  String TYPE = "delta";

  String getName();

  /** Returns a folder, to be reached with this catalog's {@code fs.*} options. */
  TableRef locate(String path);

  /**
   * Returns the folder that a new name is to have, with the credentials that its metastore gives.
   */
  TableRef locateFor(ObjectPath name, String path);

  /** Makes the table's path lead to this very handle, for the rest of the session. */
  void remember(TableRef table);

  /** Gives a table a new definition and no rows, as its next version. */
  void replaceTable(ObjectPath table, ResolvedCatalogTable declaration, boolean orCreate);

  /**
   * Creates or replaces a table by a commit of the caller's, and enters a new name afterwards.
   *
   * @param writer gets the table, and the properties that the declaration and the metastore ask for
   */
  void writeTable(
      ObjectPath table, DeclaredOptions declared, BiConsumer<TableRef, Map<String, String>> writer);

  /**
   * Makes the name of an outside table lead to another folder, whose table has the same columns.
   */
  void setLocation(ObjectPath table, String path);
}
