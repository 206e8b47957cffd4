package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.core.internal.schema.ClusterBy;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.internal.sql.RowsResult;
import dev.flinkdelta.table.internal.sql.Statement;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import dev.flinkdelta.table.internal.system.DetailTable;
import dev.flinkdelta.table.internal.system.HistoryTable;
import dev.flinkdelta.table.internal.system.SystemTable;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;

/** DESCRIBE HISTORY, DESCRIBE DETAIL and SHOW TBLPROPERTIES. They read the log and run no job. */
final class DescribeStatement implements Statement {
  private static final DataType PROPERTY =
      DataTypes.ROW(
          DataTypes.FIELD("key", DataTypes.STRING()), DataTypes.FIELD("value", DataTypes.STRING()));

  @Override
  public Optional<TableResult> tryExecute(Tokens sql, TableEnvironment env) {
    if (sql.accept("SHOW TBLPROPERTIES")) {
      return Optional.of(properties(sql.usage("SHOW TBLPROPERTIES t [('key')]"), env));
    }
    // Without a name after it, HISTORY or DETAIL is itself the table to describe.
    boolean named = sql.peek(2).isName() || sql.peek(2).kind() == Token.Kind.STRING;
    if (named && sql.accept("DESCRIBE HISTORY", "DESC HISTORY")) {
      List<String> name = sql.usage("DESCRIBE HISTORY t [LIMIT n]").tableName();
      long limit = sql.accept("LIMIT") ? sql.integer() : Long.MAX_VALUE;
      return Optional.of(describe(sql, env, name, new HistoryTable(limit)));
    }
    if (named && sql.accept("DESCRIBE DETAIL", "DESC DETAIL")) {
      List<String> name = sql.usage("DESCRIBE DETAIL t").tableName();
      return Optional.of(describe(sql, env, name, new DetailTable()));
    }
    return Optional.empty();
  }

  private static TableResult describe(
      Tokens sql, TableEnvironment env, List<String> name, SystemTable facet) {
    sql.expectEnd();
    return RowsResult.of(facet.rowType(), facet.rows(NamedTable.resolve(env, name).latest()));
  }

  private static TableResult properties(Tokens sql, TableEnvironment env) {
    List<String> name = sql.tableName();
    String only = sql.sees("(") ? PropertySyntax.key(sql.parenthesized()) : null;
    sql.expectEnd();
    return RowsResult.of(
        PROPERTY,
        ClusterBy.properties(NamedTable.resolve(env, name).latest().metadata()).entrySet().stream()
            .filter(property -> only == null || property.getKey().equalsIgnoreCase(only))
            .map(property -> Row.of(property.getKey(), property.getValue()))
            .toList());
  }
}
