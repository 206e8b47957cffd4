package dev.flinkdelta.core.internal.metastore;

import dev.flinkdelta.core.internal.log.TableRef;
import java.io.Serializable;
import java.util.Map;

/** What a name in a metastore stands for. Only a handle may hold a secret. */
public sealed interface Entry {
  /** A Delta table, whose log gives the schema. */
  sealed interface Table extends Entry, Serializable {
    TableRef table();
  }

  /** A table whose place the metastore chose, and whose files go when it is dropped. */
  record Managed(TableRef table) implements Table {}

  /**
   * A table at a location that the user gave, where it stays when the name is dropped.
   *
   * @param options the connector's options under this name, as the table may have several
   */
  record External(TableRef table, Map<String, String> options) implements Table {}

  /** What the metastore keeps for the engine without looking into it. */
  sealed interface Definition extends Entry {}

  /** A table with a schema of its own: another connector's, or another view of a Delta table. */
  record Declared(Map<String, String> properties) implements Definition {}

  /** A view, whose properties hold its columns, comment and options. */
  record View(Map<String, String> properties, String query, String expandedQuery)
      implements Definition {}

  /**
   * A table of another format, or another engine's view. It is listed, and refused when used.
   *
   * @param kind what it is, to follow "is" in an error, such as "an Iceberg table"
   */
  record Foreign(String kind) implements Entry {}
}
