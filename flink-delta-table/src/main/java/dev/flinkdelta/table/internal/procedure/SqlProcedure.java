package dev.flinkdelta.table.internal.procedure;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.internal.session.Failures;
import dev.flinkdelta.table.internal.sql.Lexer;
import dev.flinkdelta.table.internal.sql.SqlText;
import dev.flinkdelta.table.internal.sql.Tokens;
import dev.flinkdelta.table.internal.statement.Statements;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * {@code CALL sys.run_sql('DESCRIBE HISTORY db.t')}: any statement of {@code DeltaSql}, from a
 * client whose parser lacks it. It runs in a batch session of its own.
 */
public final class SqlProcedure implements Procedure {
  /** A procedure returns its rows all at once, so a query's must be few. */
  private static final int MAX_QUERY_ROWS = 10_000;

  /** These change only a session, and this one ends with the call. */
  private static final String[] FOR_A_SESSION =
      ("USE,SET,RESET,ADD,REMOVE,LOAD,UNLOAD,CREATE CATALOG,ALTER CATALOG,DROP CATALOG,CREATE TEMP,"
              + "CREATE TEMPORARY,CREATE OR REPLACE TEMP,CREATE OR REPLACE TEMPORARY,DROP TEMPORARY")
          .split(",", -1);

  private static final Pattern ABOUT_A_NAME =
      Pattern.compile("\\bsys\\b|(Object|Table) \\S+ (was )?not found|No match");

  private final TableResolver tables;

  SqlProcedure(TableResolver tables) {
    this.tables = tables;
  }

  @ProcedureHint(
      argument = {
        @ArgumentHint(name = "text", type = @DataTypeHint("STRING")),
        @ArgumentHint(name = "db", type = @DataTypeHint("STRING"), isOptional = true)
      },
      output = @DataTypeHint("ROW<`result` MAP<STRING, STRING>>"))
  public Row[] call(
      ProcedureContext context, @Nullable String statement, @Nullable String database) {
    if (statement == null || statement.isBlank()) {
      throw new DeltaException(
          "sys.run_sql needs a statement, as in CALL sys.run_sql('VACUUM db.t').");
    } else if (Tokens.of(Lexer.withPlainSpaces(statement)).sees(FOR_A_SESSION)) {
      throw new DeltaException(
          "sys.run_sql cannot change your session: it runs in one of its own. Run this statement without CALL.");
    }
    TableEnvironment env = tables.batchSession(context);
    env.getConfig().set(TableConfigOptions.TABLE_DML_SYNC, true);
    // Flink does not say which database is current. Where that matters, a bare name finds nothing.
    boolean ambiguous = database == null && env.listDatabases().length > 1;
    if (database != null || ambiguous) {
      env.useDatabase(database == null ? Procedures.DATABASE : database);
    }
    try {
      return Failures.plainly(() -> rows(Statements.execute(env, statement)));
    } catch (RuntimeException e) {
      if (!ABOUT_A_NAME.matcher(String.valueOf(e.getMessage())).find()) {
        throw e;
      }
      throw new DeltaException(
          e.getMessage()
              + "\nsys.run_sql sees only the catalog "
              + tables.catalogName()
              + ", and no temporary table, view or function."
              + (ambiguous
                  ? " Flink does not tell it the current database: write db.t, or pass db => 'db'."
                  : ""),
          e);
    }
  }

  @SuppressWarnings("try") // close() declares Exception, which javac takes for an interrupt.
  private static Row[] rows(TableResult result) {
    List<String> columns = result.getResolvedSchema().getColumnNames();
    List<Row> rows = new ArrayList<>();
    try (CloseableIterator<Row> found = result.collect()) {
      while (found.hasNext()) {
        if (rows.size() == MAX_QUERY_ROWS && result.getJobClient().isPresent()) {
          throw new DeltaException(
              "sys.run_sql returns at most %d rows of a query. Add a LIMIT, or run the query without CALL."
                  .formatted(MAX_QUERY_ROWS));
        }
        rows.add(Row.of(asText(found.next(), columns)));
      }
    } catch (Exception e) {
      throw Failures.unwrap(e);
    }
    return rows.toArray(Row[]::new);
  }

  private static Map<String, @Nullable String> asText(Row row, List<String> columns) {
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      Object value = row.getField(i);
      values.put(columns.get(i), value == null ? null : asText(value));
    }
    return values;
  }

  private static String asText(Object value) {
    if (value instanceof byte[] bytes) {
      return SqlText.bytes(bytes);
    }
    return value instanceof BigDecimal number
        ? number.toPlainString()
        : StringUtils.arrayAwareToString(value);
  }
}
