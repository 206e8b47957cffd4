package dev.flinkdelta.table.internal.sql;

import java.util.Optional;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;

/** A kind of statement that Flink's SQL lacks. {@code Statements} lists them all. */
@FunctionalInterface
public interface Statement {

  /**
   * Runs the statement if it is of this kind.
   *
   * @param sql a cursor of this call's own, at the start of the statement
   * @return the result, or empty to leave the statement to the next kind and in the end to Flink
   */
  Optional<TableResult> tryExecute(Tokens sql, TableEnvironment env);
}
