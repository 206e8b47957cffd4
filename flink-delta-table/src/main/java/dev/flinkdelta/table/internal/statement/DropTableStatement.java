package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.internal.session.DeltaCatalog;
import dev.flinkdelta.table.internal.session.Failures;
import dev.flinkdelta.table.internal.session.FlinkTables;
import dev.flinkdelta.table.internal.sql.RowsResult;
import dev.flinkdelta.table.internal.sql.Statement;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;

/**
 * Drops a table that no longer opens, such as a name whose outside folder is gone. Flink loads a
 * table before it drops one, so it could never be rid of these.
 */
final class DropTableStatement implements Statement {
  @Override
  public Optional<TableResult> tryExecute(Tokens sql, TableEnvironment env) {
    if (!sql.accept("DROP TABLE IF EXISTS", "DROP TABLE") || !sql.peek().isName()) {
      return Optional.empty();
    }
    List<String> name = sql.qualifiedName();
    ObjectIdentifier id = FlinkTables.qualify(env, name);
    Optional<DeltaCatalog> catalog = FlinkTables.deltaCatalog(env, id.getCatalogName());
    if (!sql.atEnd() || catalog.isEmpty()) {
      return Optional.empty();
    } else if (opens(env, name)) {
      if (FlinkTables.isMaterialized(env, name)) {
        // Flink would say that it does not exist.
        throw new DeltaException(
            id.asSummaryString() + " is a materialized table. Use DROP MATERIALIZED TABLE.");
      }
      return Optional.empty();
    }
    try {
      catalog.get().dropTable(id.toObjectPath(), false);
    } catch (TableNotExistException e) {
      throw Failures.unwrap(e);
    }
    return Optional.of(RowsResult.ok());
  }

  /** An absent table counts as one that opens: Flink knows what to say about it. */
  private static boolean opens(TableEnvironment env, List<String> name) {
    try {
      FlinkTables.exists(env, name);
      return true;
    } catch (DeltaException | ValidationException broken) {
      return false;
    }
  }
}
