package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.table.internal.sql.SqlText;
import dev.flinkdelta.table.internal.sql.Statement;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;

/** Statements that Flink has under other words than Spark. */
final class SparkSpellings implements Statement {
  /** Spark's first words, and Flink's. */
  private static final Map<String, String> OPENINGS =
      Map.of(
          "CREATE SCHEMA", "CREATE DATABASE",
          "DROP SCHEMA", "DROP DATABASE",
          "SHOW SCHEMAS", "SHOW DATABASES",
          "DESCRIBE TABLE", "DESCRIBE",
          "DESC TABLE", "DESCRIBE",
          "INSERT INTO TABLE", "INSERT INTO",
          "INSERT OVERWRITE TABLE", "INSERT OVERWRITE");

  @Override
  public Optional<TableResult> tryExecute(Tokens sql, TableEnvironment env) {
    for (Map.Entry<String, String> opening : OPENINGS.entrySet()) {
      if (sql.accept(opening.getKey())) {
        return Optional.of(Statements.dispatch(env, opening.getValue() + " " + sql.rest()));
      }
    }
    return replaceWhere(sql).map(insert -> Statements.dispatch(env, insert));
  }

  private static Optional<String> replaceWhere(Tokens sql) {
    if (!sql.accept("INSERT INTO")) {
      return Optional.empty();
    }
    String table = sql.until("REPLACE WHERE", "SELECT", "VALUES", "WITH", "(").rest();
    if (!sql.accept("REPLACE WHERE")) {
      return Optional.empty();
    }
    sql.usage("INSERT INTO t REPLACE WHERE condition SELECT ...");
    String option =
        "'replaceWhere' = " + SqlText.string(sql.expression("SELECT", "VALUES", "WITH"));
    return Optional.of(
        "INSERT OVERWRITE " + table + " /*+ OPTIONS(" + option + ") */ " + sql.expression());
  }
}
