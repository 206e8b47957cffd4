package dev.flinkdelta.table.internal.procedure;

import dev.flinkdelta.core.internal.log.TableRef;
import java.util.Map;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.procedure.ProcedureContext;
import org.jspecify.annotations.Nullable;

/** What a procedure knows of the catalog that it was called in. */
public interface TableResolver {

  /**
   * Finds the table that an argument names: {@code db.t}, {@code t} in the default database, or a
   * path. Flink does not tell a procedure which database is current. A missing argument is refused.
   */
  TableRef resolve(@Nullable String nameOrPath);

  /** Returns the connector's options that are stored for a table which {@link #resolve} finds. */
  Map<String, String> options(String nameOrPath);

  /**
   * Returns a new batch session with the settings of the caller, in which the catalog is current.
   */
  TableEnvironment batchSession(ProcedureContext caller);

  String catalogName();
}
