package dev.flinkdelta.core.internal.metastore;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.types.ColumnPath;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A table's name together with the options of its catalog, for callers that have no SQL session.
 * Each call asks the metastore anew. The options may hold secrets, so the text is the name alone.
 */
public final class TableName {
  private final Map<String, String> options;
  private final ObjectName name;

  /**
   * Checks the options' keys and the name, and does not yet ask the metastore.
   *
   * @param catalog the options of CREATE CATALOG
   * @param name {@code table} or {@code database.table}, whose parts may be in backticks
   * @param fsOptions more {@code fs.*} options, which take precedence
   */
  public TableName(Map<String, String> catalog, String name, Map<String, String> fsOptions) {
    Metastores.checkKeys(catalog);
    this.options = new HashMap<>(catalog);
    this.options.putAll(fsOptions);
    this.name = parse(name, catalog);
  }

  private static ObjectName parse(String text, Map<String, String> catalog) {
    List<ColumnPath> paths = ColumnPath.parseList(text);
    List<String> parts = new ArrayList<>(paths.size() == 1 ? paths.get(0).names() : List.of());
    if (parts.size() == 3 && parts.get(0).equalsIgnoreCase(catalog.get("catalog"))) {
      // Unity's users write a name with its catalog.
      parts.remove(0);
    } else if (parts.size() == 1) {
      parts.add(0, Metastores.defaultDatabase(catalog));
    }
    if (parts.size() != 2 || parts.contains("") || text.contains("/")) {
      throw new DeltaException(
          "'%s' is not the name of a table in the catalog. Write 'database.table', or give a path without a catalog."
              .formatted(text));
    }
    return new ObjectName(parts.get(0), parts.get(1));
  }

  public ObjectName name() {
    return name;
  }

  /** Returns the table, or empty if the name is free. A name of anything else is refused. */
  public Optional<Entry.Table> find() {
    try (Metastore metastore = Metastores.open(options)) {
      return metastore.find(name).map(this::asTable);
    }
  }

  public Entry.Table require() {
    return find()
        .orElseThrow(
            () ->
                new DeltaException(
                    "The catalog has no table %s. Check the name, or run CREATE TABLE first."
                        .formatted(name)));
  }

  /**
   * Creates a managed table, and returns the table that has the name afterwards, which is another
   * writer's if that one was quicker.
   *
   * @param commit commits version 0 at the reserved place
   */
  public Entry.Table create(Consumer<Reservation> commit) {
    try (Metastore metastore = Metastores.open(options)) {
      if (!metastore.databaseExists(name.database())) {
        throw new DeltaException(
            "There is no database `%s` to hold %s. Run CREATE DATABASE first."
                .formatted(name.database(), name.name()));
      }
      Reservation place = metastore.reserve(name);
      commit.accept(place);
      metastore.register(name, new Entry.Managed(place.table()));
    }
    return require();
  }

  private Entry.Table asTable(Entry entry) {
    if (entry instanceof Entry.Table table) {
      return table;
    }
    String kind = entry instanceof Entry.View ? "a view" : "declared with columns of its own";
    throw new DeltaException(
        "Cannot use %s here: it is %s. Name a Delta table, or give its path."
            .formatted(name, entry instanceof Entry.Foreign foreign ? foreign.kind() : kind));
  }

  @Override
  public String toString() {
    return name.toString();
  }
}
