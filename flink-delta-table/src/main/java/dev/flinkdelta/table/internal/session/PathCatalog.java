package dev.flinkdelta.table.internal.session;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.CatalogDescriptor;
import org.apache.flink.table.catalog.ObjectPath;

/**
 * Makes {@code delta.`/path`} work where the current catalog is not a Delta catalog, through one
 * without a warehouse that is added to the session on first use.
 */
public final class PathCatalog {
  /** The database that holds every path. */
  public static final String DATABASE = "delta";

  private static final String NAME = "delta_paths";

  private PathCatalog() {}

  /** Whether the name is a path, and not a table in a database that is called {@code delta}. */
  public static boolean isPath(List<String> name) {
    return name.size() == 2 && name.get(0).equalsIgnoreCase(DATABASE) && name.get(1).contains("/");
  }

  /** Returns a path under a name that Flink can resolve, and any other name as it is. */
  public static List<String> qualify(TableEnvironment env, List<String> name) {
    if (!isPath(name)) {
      return name;
    }
    String catalog = catalog(env).getName();
    return catalog.equals(env.getCurrentCatalog())
        ? List.of(DATABASE, name.get(1))
        : List.of(catalog, DATABASE, name.get(1));
  }

  /** Returns a table's name in three parts, and lends the catalog the table's handle. */
  public static List<String> nameOf(TableEnvironment env, TableRef table) {
    DeltaCatalog catalog = catalog(env);
    catalog.remember(table);
    return List.of(catalog.getName(), DATABASE, table.toString());
  }

  /** Fails if a path holds no table. Flink's own error would blame the database, not the path. */
  public static void requireTable(TableEnvironment env, String path) {
    if (!catalog(env).tableExists(new ObjectPath(DATABASE, path))) {
      throw new DeltaException(
          "There is no Delta table at "
              + path
              + ". Check the path, run CREATE TABLE first, or adopt a"
              + " folder of Parquet files with CALL sys.convert_to_delta.");
    }
  }

  /** Returns a folder, to be reached with the {@code fs.*} options of the current catalog. */
  public static TableRef locate(TableEnvironment env, String path) {
    return FlinkTables.deltaCatalog(env, env.getCurrentCatalog())
        .map(catalog -> catalog.locate(path))
        .orElseGet(() -> TableRef.of(path));
  }

  private static DeltaCatalog catalog(TableEnvironment env) {
    return FlinkTables.deltaCatalog(env, env.getCurrentCatalog())
        .or(() -> FlinkTables.deltaCatalog(env, NAME))
        .orElseGet(
            () -> {
              Map<String, String> options = Map.of("type", DeltaCatalog.TYPE);
              env.createCatalog(NAME, CatalogDescriptor.of(NAME, Configuration.fromMap(options)));
              return FlinkTables.deltaCatalog(env, NAME).orElseThrow();
            });
  }
}
