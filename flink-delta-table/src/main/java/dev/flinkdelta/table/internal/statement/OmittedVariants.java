package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.internal.sql.SqlText;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.List;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.types.logical.LogicalType;

/** Fills the VARIANT columns that an INSERT's column list leaves out, on which Flink would fail. */
final class OmittedVariants {
  private OmittedVariants() {}

  static String fill(TableEnvironment env, String insert) {
    Tokens sql = Tokens.of(insert);
    if (!sql.accept("INSERT INTO", "INSERT OVERWRITE") || !sql.peek().isName()) {
      return insert;
    }
    List<String> table = sql.qualifiedName();
    if (sql.peek().kind() == Token.Kind.HINT) {
      sql.next();
    }
    if (sql.accept("PARTITION")) {
      sql.parenthesized();
    }
    if (!sql.sees("(") || sql.sees("( SELECT", "( WITH", "( VALUES", "( (", "( TABLE")) {
      return insert;
    }
    int listStart = sql.peek().start() + 1;
    List<String> listed =
        sql.parenthesized().commaSeparated().stream().map(item -> item.peek().value()).toList();
    StringBuilder names = new StringBuilder();
    StringBuilder nulls = new StringBuilder();
    for (Column column :
        NamedTable.find(env, table).map(t -> t.schema().getColumns()).orElse(List.of())) {
      LogicalType type = column.getDataType().getLogicalType();
      if (column.isPhysical()
          && !listed.contains(column.getName())
          && FlinkTypes.holdsVariant(type)) {
        names.append(SqlText.name(column.getName())).append(", ");
        nulls.append("CAST(NULL AS ").append(type.copy(true).asSerializableString()).append("), ");
      }
    }
    if (names.isEmpty()) {
      return insert;
    }
    int queryStart = sql.peek().start();
    String query = sql.until("ON CONFLICT", ";").rest();
    return insert.substring(0, listStart)
        + names
        + insert.substring(listStart, queryStart)
        + " SELECT "
        + nulls
        + "* FROM ("
        + query
        + ")"
        + insert.substring(queryStart + query.length());
  }
}
