package dev.flinkdelta.sink.internal.plan;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Database;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.metastore.Metastore;
import dev.flinkdelta.core.internal.metastore.Metastores;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.core.internal.metastore.TableName;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.rows.internal.cut.CutTable;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The catalog of a sink that writes many tables by name. Each task has a copy, which remembers the
 * handles that it has found. The options may hold secrets, so they stay out of state and text.
 */
public final class SinkCatalog implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Names come from data, so none may leave its folder, or be taken for a suffix such as @v1. */
  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{N}_ -]{0,127}");

  private final HashMap<String, String> options;
  private final ConcurrentHashMap<Location, TableRef> handles = new ConcurrentHashMap<>();

  /** Takes the options of CREATE CATALOG, and more {@code fs.*} options, which take precedence. */
  public SinkCatalog(Map<String, String> catalog, Map<String, String> fsOptions) {
    Metastores.checkKeys(catalog);
    this.options = new HashMap<>(catalog);
    this.options.putAll(fsOptions);
  }

  /** Returns a handle that stands for some of the catalog's tables in messages, and is no table. */
  TableRef placeholder(@Nullable String database) {
    if (database != null && !NAME.matcher(database).matches()) {
      throw new DeltaException(
          "'%s' is not the name of a database. With a catalog, a sink for many tables takes that in place of a path."
              .formatted(database));
    }
    String type = Metastores.provider(options).type();
    Location name = new Location(type, "", "/" + Objects.requireNonNullElse(database, "*"));
    return TableRef.of(name.toString(), options);
  }

  public String defaultDatabase() {
    return Metastores.defaultDatabase(options);
  }

  /** Refuses, as a bad row, a name that data gave and that a table cannot have. */
  public static void checkName(ObjectName name) {
    for (String part : List.of(name.database(), name.name())) {
      if (!NAME.matcher(part).matches() || part.equalsIgnoreCase(CutTable.NAME)) {
        throw new BadRowException(
            "`%.130s` cannot name a table or database, which takes at most 128 letters, digits, underscores, hyphens and spaces, and is not `%s`"
                .formatted(part, CutTable.NAME));
      }
    }
  }

  public Optional<TableRef> find(ObjectName name) {
    return tableName(name).find().map(this::remember);
  }

  /** Creates a table, and its database if need be. Returns the table that has the name then. */
  public TableRef create(ObjectName name, Metadata definition) {
    try (Metastore metastore = Metastores.open(options)) {
      if (!metastore.databaseExists(name.database())) {
        metastore.createDatabase(name.database(), new Database(null, Map.of()));
      }
    }
    TableName table = tableName(name);
    return remember(table.create(place -> TableCreation.atReservedPlace(table, place, definition)));
  }

  /** Makes {@link #handleAt} know a table that state names. Returns false if it is not there. */
  public boolean resolve(ObjectName name, Location location) {
    return handles.containsKey(location)
        || find(name).filter(found -> found.root().equals(location)).isPresent();
  }

  Optional<TableRef> handleAt(Location location) {
    return Optional.ofNullable(handles.get(location));
  }

  private TableRef remember(Entry.Table entry) {
    handles.put(entry.table().root(), entry.table());
    return entry.table();
  }

  private TableName tableName(ObjectName name) {
    return new TableName(options, "`" + name.database() + "`.`" + name.name() + "`", Map.of());
  }
}
