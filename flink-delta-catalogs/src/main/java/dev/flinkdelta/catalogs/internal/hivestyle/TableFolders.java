package dev.flinkdelta.catalogs.internal.hivestyle;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Metastore;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.core.internal.storage.Location;
import java.io.IOException;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Chooses the folders of new databases and managed tables, and deletes those of dropped tables. */
final class TableFolders {
  /** No such name can lead out of its folder, and Spark, Trino and Athena can all quote it. */
  private static final Pattern NAME = Pattern.compile("[a-z0-9_][a-z0-9_-]{0,127}");

  private final @Nullable Location warehouse;
  private final Function<Location, TableRef> locator;

  TableFolders(@Nullable String warehouse, Function<Location, TableRef> locator) {
    this.warehouse = warehouse == null ? null : Location.parse(warehouse);
    this.locator = locator;
  }

  static String requireValid(String name) {
    if (!NAME.matcher(name).matches()) {
      throw new DeltaException(
          "`%s` cannot name a table or database in this catalog. Use at most 128 letters from a to z, digits, underscores and hyphens."
              .formatted(name));
    }
    return name;
  }

  /** Returns a database's folder in Spark's layout, or empty if there is no warehouse. */
  Optional<Location> inWarehouse(String database) {
    return Optional.ofNullable(warehouse)
        .map(root -> isDefault(database) ? root : root.child(requireValid(database) + ".db"));
  }

  /**
   * Returns an unused folder for a table. The one with the table's name may hold a table that was
   * renamed, or what a crash left behind, and then the name gets a random suffix.
   */
  TableRef unused(ObjectName name, StoredDatabase database) {
    Optional<Location> own = location(database);
    // A Hive metastore makes its default database itself, often on its own local disk.
    Optional<Location> chosen =
        own.isEmpty() || isDefault(name.database()) ? inWarehouse(name.database()) : own;
    Location parent =
        chosen
            .or(() -> own)
            .orElseThrow(
                () ->
                    new DeltaException(
                        "There is no folder to keep %s in: its database has no location. Set 'warehouse' in CREATE CATALOG, or give the table a 'table-path'."
                            .formatted(name)));
    TableRef plain = locator.apply(parent.child(requireValid(name.name())));
    try {
      return plain.storage().list(plain.root()).isEmpty()
          ? plain
          : locator.apply(parent.child(name.name() + "-" + UUID.randomUUID()));
    } catch (IOException e) {
      throw new DeltaException("Cannot create " + name + " at " + plain + ": " + e, e);
    }
  }

  /** Deletes a dropped table's folder, unless it is no Delta table and so may hold anything. */
  static void delete(ObjectName name, TableRef table) {
    try {
      if (table.log().exists()) {
        table.storage().deleteRecursively(table.root());
      }
    } catch (IOException | DeltaException e) {
      throw new DeltaException(
          "%s is dropped, but its files are left: %s. Delete %s yourself."
              .formatted(name, e.getMessage(), table),
          e);
    }
  }

  private static Optional<Location> location(StoredDatabase database) {
    return Optional.ofNullable(database.location()).filter(l -> !l.isBlank()).map(Location::parse);
  }

  private static boolean isDefault(String database) {
    return database.equals(Metastore.DEFAULT_DATABASE);
  }
}
