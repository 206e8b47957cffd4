package dev.flinkdelta.core.internal.metastore;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import java.util.List;
import java.util.Optional;

/**
 * Maps names to the handles of tables, and to views. Names are found in any case. An implementation
 * is thread-safe and caches nothing, and reports a failure as a {@link DeltaException}.
 *
 * <p>A table is created in three steps: {@link #reserve}, the commit of version 0, and {@link
 * #register}. After a crash between any two, the caller starts again from the first. The log stays
 * the truth for the schema: a metastore that keeps a copy reads it from the log.
 *
 * <p>A method that changes a database or a name may assume that the caller has just found it.
 */
public interface Metastore extends AutoCloseable {
  /** The database that is current at first, unless the user chooses another. */
  String DEFAULT_DATABASE = "default";

  /** Returns the value of {@code catalog-type}, by which errors name this metastore. */
  String type();

  List<String> databases();

  Optional<Database> database(String name);

  default boolean databaseExists(String name) {
    return database(name).isPresent();
  }

  /** Returns false if the name is taken. */
  boolean createDatabase(String name, Database database);

  void alterDatabase(String name, Database database);

  /**
   * Drops a database, and with {@code cascade} all in it, as {@link #drop} would. Returns false if
   * it stays because it is not empty.
   */
  boolean dropDatabase(String name, boolean cascade);

  /** Returns all names in a database: its tables of any format, and its views. */
  List<String> names(String database);

  /** Returns the names of a database's views. */
  default List<String> views(String database) {
    return names(database).stream()
        .filter(name -> find(new ObjectName(database, name)).orElse(null) instanceof Entry.View)
        .toList();
  }

  /** Returns what a name stands for, or empty if it or its database is absent. */
  Optional<Entry> find(ObjectName name);

  /**
   * Says where and how to create a managed table. The name stays free, and the reservation may
   * never be used, as when a statement is only explained. A second call may give another place, or
   * the same one, with the version 0 of an attempt that crashed.
   */
  Reservation reserve(ObjectName name);

  /**
   * Returns the handle through which a table at the user's location is read or created before it is
   * registered, such as one with credentials for that location.
   */
  default TableRef prepareExternal(ObjectName name, TableRef table) {
    return table;
  }

  /**
   * Enters the name of a table whose log exists: a managed one by the handle of its reservation, or
   * an external one, which needs none. Afterwards, take the handle from {@link #find}.
   *
   * @return true if the name now leads to this table, even if it did before; false if it is taken
   */
  boolean register(ObjectName name, Entry.Table table);

  /**
   * Arranges for the name to appear together with version 0, which a job is about to commit.
   *
   * @return false if this metastore cannot, so that {@link #register} must follow the job
   */
  default boolean registerInAdvance(ObjectName name, Entry.Table table) {
    return false;
  }

  /** Keeps a view or a declaration. Returns false if the name is taken. */
  default boolean define(ObjectName name, Entry.Definition definition) {
    String what = definition instanceof Entry.View ? "views" : "declarations of tables";
    throw new DeltaException(
        "Cannot create %s: a catalog of type '%s' keeps no %s. Create it as TEMPORARY."
            .formatted(name, type(), what));
  }

  /** Returns the handle through which a declaration reaches the Delta table at its path. */
  default TableRef declaredTable(ObjectName name, TableRef byPath) {
    return byPath;
  }

  /** Changes the options of an external table, or a definition. It is never a managed table. */
  void replace(ObjectName name, Entry entry);

  /** Forgets a name. The files of a managed table go with it, and those of no other. */
  void drop(ObjectName name);

  /** Changes a name within its database. Returns false if the new one is taken. */
  default boolean rename(ObjectName name, String newName) {
    throw new DeltaException(
        "Cannot rename %s: a catalog of type '%s' renames nothing. Copy it with CREATE TABLE AS."
            .formatted(name, type()));
  }

  /** Releases connections. The handles that were given out keep working. */
  @Override
  void close();
}
