package dev.flinkdelta.table.internal.session;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.internal.sql.SqlText;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.QueryOperationCatalogView;
import org.apache.flink.table.catalog.ResolvedCatalogBaseTable;
import org.apache.flink.table.catalog.ResolvedCatalogMaterializedTable;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedCatalogView;
import org.apache.flink.table.operations.SourceQueryOperation;

/** Looks names up as Flink does: temporary tables first, then the catalog. */
public final class FlinkTables {
  /** The connector of tables that are read through a Delta Sharing server. */
  public static final String SHARING_CONNECTOR = "delta-sharing";

  private FlinkTables() {}

  public static ObjectIdentifier qualify(TableEnvironment env, List<String> name) {
    int size = name.size();
    if (size > 3) {
      throw new DeltaException(
          String.join(".", name) + " has too many parts. A table is [[catalog.]database.]table.");
    }
    return ObjectIdentifier.of(
        size == 3 ? name.get(0) : env.getCurrentCatalog(),
        size >= 2 ? name.get(size - 2) : env.getCurrentDatabase(),
        name.get(size - 1));
  }

  public static Optional<DeltaCatalog> deltaCatalog(TableEnvironment env, String name) {
    return env.getCatalog(name)
        .filter(DeltaCatalog.class::isInstance)
        .map(DeltaCatalog.class::cast);
  }

  public static boolean exists(TableEnvironment env, List<String> name) {
    return find(env, name).isPresent();
  }

  public static boolean isMaterialized(TableEnvironment env, List<String> name) {
    return find(env, name).orElse(null) instanceof ResolvedCatalogMaterializedTable;
  }

  public static boolean isShared(TableEnvironment env, List<String> name) {
    return !PathCatalog.isPath(name)
        && find(env, qualify(env, name).toList()).orElse(null) instanceof ResolvedCatalogTable table
        && SHARING_CONNECTOR.equals(table.getOptions().get("connector"));
  }

  /** Finds a view that was written in SQL. One from the Table API has no text. */
  public static Optional<ResolvedCatalogView> sqlView(TableEnvironment env, List<String> name) {
    return find(env, name).orElse(null) instanceof ResolvedCatalogView view
            && !(view.getOrigin() instanceof QueryOperationCatalogView planned
                && planned.getOriginalView().isEmpty())
        ? Optional.of(view)
        : Optional.empty();
  }

  public static ResolvedCatalogTable temporary(TableEnvironment env, List<String> name) {
    return (ResolvedCatalogTable) find(env, name).orElseThrow();
  }

  static Optional<ResolvedCatalogBaseTable<?>> find(TableEnvironment env, List<String> name) {
    try {
      // No public interface gives the options of a temporary table.
      SourceQueryOperation scan =
          (SourceQueryOperation) env.from(SqlText.qualifiedName(name)).getQueryOperation();
      return Optional.of(scan.getContextResolvedTable().getResolvedTable());
    } catch (ValidationException e) {
      if (String.valueOf(e.getMessage()).endsWith("was not found.")) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
