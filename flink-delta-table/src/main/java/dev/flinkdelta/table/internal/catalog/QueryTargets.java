package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.table.internal.definition.FlinkDeclarations;
import dev.flinkdelta.table.internal.flink.CallingStatement;
import dev.flinkdelta.table.internal.option.DeclaredOptions;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogTable;

/**
 * Makes CREATE and REPLACE TABLE AS safe when Flink does not run them atomically, which is its
 * default.
 *
 * <p>Flink then calls dropTable, createTable and getTable, and only afterwards plans the query. So
 * a query that fails would cost the old table, or leave an empty one. Here the first two calls
 * change nothing, and the third returns the declaration with a mark. The sink of a marked table
 * replaces the old one in its commit, or creates the new one once the query is planned.
 */
final class QueryTargets {
  /** The option that marks a declaration. Its value is {@link #CREATE} or {@link #REPLACE}. */
  static final String MARK = FlinkDeclarations.PREFIX + "queryTarget";

  static final String CREATE = "create";
  static final String REPLACE = "replace";

  private final NameResolver names;

  /** The marked declaration, between createTable and getTable of one statement. */
  private final Map<Thread, CatalogTable> marked = new ConcurrentHashMap<>();

  QueryTargets(NameResolver names) {
    this.names = names;
  }

  /** Whether a drop is only the first step of REPLACE TABLE AS, and must not happen. */
  boolean postponesDrop(ResolvedName placement) {
    return placement.table() != null && CallingStatement.isReplaceTableAs();
  }

  /** Returns true if the table is the target of a query, and is left to that query's sink. */
  boolean postponeCreate(ObjectPath name, CatalogBaseTable declaration) {
    marked.remove(Thread.currentThread());
    boolean replaces = CallingStatement.isReplaceTableAs();
    if (!(declaration instanceof ResolvedCatalogTable table)
        || !(replaces || CallingStatement.isCreateTableAs())) {
      return false;
    }
    boolean isDelta = NameResolver.isDelta(table.getOptions());
    Location path =
        isDelta
            ? DeclaredOptions.pathIn(table.getOptions()).map(Location::parse).orElse(null)
            : null;
    ResolvedName existing = names.find(name).orElse(null);
    if (existing != null) {
      TableRef old = existing.table();
      if (!replaces || old == null) {
        return false;
      }
      MaterializedTables.requirePlain(name, existing, "replace");
      if (existing.isLink() && !old.root().equals(path)) {
        // The name moves on to another table, and the old one keeps its rows.
        names.metastore().drop(existing.name());
        existing = null;
      } else if (!isDelta) {
        throw new DeltaException(
            "Cannot replace %s by another connector's table: its rows would be deleted before the query runs. Drop it first."
                .formatted(name));
      }
    }
    if (isDelta) {
      boolean hasOldRows =
          existing != null || (replaces && path != null && holdsTable(name, path, table));
      Map<String, String> options = new HashMap<>(table.getOptions());
      options.put(MARK, hasOldRows ? REPLACE : CREATE);
      marked.put(Thread.currentThread(), table.copy(options));
    }
    return isDelta;
  }

  /** Returns the marked declaration, if Flink is now asking for the target of its query. */
  Optional<CatalogBaseTable> take() {
    boolean asked =
        marked.containsKey(Thread.currentThread()) && CallingStatement.asksForItsTarget();
    return Optional.ofNullable(asked ? marked.remove(Thread.currentThread()) : null);
  }

  private boolean holdsTable(ObjectPath name, Location path, CatalogTable table) {
    Map<String, String> fsOptions = DeclaredOptions.locate(table.getOptions()).fsOptions();
    return names.locateFor(name, path).withFsOptions(fsOptions).log().exists();
  }
}
