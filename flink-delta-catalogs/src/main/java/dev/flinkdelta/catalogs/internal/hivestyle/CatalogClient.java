package dev.flinkdelta.catalogs.internal.hivestyle;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.metastore.Database;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * The calls that the Hive metastore and Glue both have. Names are in lower case, and no call
 * deletes or moves a file.
 *
 * <p>A client is thread-safe. It repeats a call that was throttled or cut off, so a creation may
 * find the name taken by its own first attempt. It reports a failure as a {@link DeltaException}.
 */
public interface CatalogClient extends AutoCloseable {
  List<String> databases();

  Optional<StoredDatabase> database(String name);

  /** Returns false if the name is taken. */
  boolean createDatabase(String name, StoredDatabase database);

  /** Changes the comment and the properties, and nothing else. */
  void alterDatabase(String name, Database description);

  /** Drops an empty database, if it exists. */
  void dropDatabase(String name);

  /** Returns the names of a database's tables and views. */
  List<String> names(String database);

  List<String> views(String database);

  Optional<StoredTable> table(ObjectName name);

  /** Returns false if the name is taken. */
  boolean createTable(ObjectName name, StoredTable table);

  /**
   * Reads a table and writes it back if it changed. What {@link StoredTable} leaves out, such as
   * the owner, is kept.
   *
   * @return false if there is no such table
   */
  boolean alterTable(ObjectName name, UnaryOperator<StoredTable> change);

  /** Drops a table or view, if it exists. */
  void dropTable(ObjectName name);

  /** Gives a table or view a name that is free. */
  void renameTable(ObjectName name, String newName);

  @Override
  void close();
}
