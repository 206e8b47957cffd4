package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.rows.internal.options.NameOptions;
import dev.flinkdelta.table.internal.dml.BatchSessions;
import dev.flinkdelta.table.internal.option.DeclaredOptions;
import dev.flinkdelta.table.internal.procedure.TableResolver;
import dev.flinkdelta.table.internal.session.DeltaCatalog;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.internal.session.Session;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.procedure.ProcedureContext;
import org.jspecify.annotations.Nullable;

/** Finds the tables that the arguments of a catalog's procedures name. */
final class ProcedureTables implements TableResolver {
  private final DeltaCatalog catalog;
  private final String name;
  private final NameResolver names;

  ProcedureTables(DeltaCatalog catalog, NameResolver names) {
    this.catalog = catalog;
    this.name = catalog.getName();
    this.names = names;
  }

  @Override
  public TableRef resolve(@Nullable String nameOrPath) {
    if (nameOrPath == null) {
      throw new DeltaException("The table is missing. Give a name such as 'db.events', or a path.");
    }
    List<String> parts = NamedTable.parseName(nameOrPath);
    int size = parts.size();
    ObjectPath table = pathOf(parts);
    if (size > 3 || (size == 3 && !parts.get(0).equals(name))) {
      throw new DeltaException(nameOrPath + " is not in the catalog " + name + ". Give its path.");
    }
    if (NameResolver.isPath(table)) {
      return catalog.locate(table.getObjectName());
    }
    if (size == 1) {
      requireUnambiguous(table.getObjectName());
    }
    return names
        .find(table)
        .map(found -> found.requireOurs().table())
        .orElseThrow(
            () ->
                new DeltaException(
                    "The catalog "
                        + name
                        + " has no Delta table "
                        + table
                        + ". Give the name as 'database.table', or a path for a temporary table."));
  }

  @Override
  public Map<String, String> options(String nameOrPath) {
    ResolvedName found = names.find(pathOf(NamedTable.parseName(nameOrPath))).orElse(null);
    if (found != null && found.entry() instanceof Entry.Declared declared) {
      Map<String, String> typed =
          StoredOptions.usable(DefinitionTexts.table(declared)).getOptions();
      return DeclaredOptions.withOwnProperties(typed).options();
    }
    return NameOptions.of(
        found == null ? null : found.entry(), resolve(nameOrPath).log().latest().metadata());
  }

  private ObjectPath pathOf(List<String> parts) {
    int size = parts.size();
    return new ObjectPath(
        size == 1 ? catalog.getDefaultDatabase() : parts.get(size - 2), parts.get(size - 1));
  }

  @Override
  public TableEnvironment batchSession(ProcedureContext caller) {
    return BatchSessions.with(Session.of(caller), Map.of(name, catalog), name);
  }

  @Override
  public String catalogName() {
    return name;
  }

  /** A procedure cannot tell which database is current, and must not restore the wrong table. */
  private void requireUnambiguous(String table) {
    List<String> databases =
        catalog.listDatabases().stream()
            .filter(database -> names.find(new ObjectPath(database, table)).isPresent())
            .toList();
    if (databases.size() > 1) {
      throw new DeltaException(
          "The databases "
              + databases
              + " each have a table `"
              + table
              + "`. Give the name as 'database.table'.");
    }
  }
}
