package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;

/** The columns after CLUSTER BY and ZORDER BY. */
final class ColumnListSyntax {
  private ColumnListSyntax() {}

  /** Reads what follows CLUSTER BY. NONE gives no columns. */
  static List<ColumnPath> clusterBy(Tokens sql) {
    if (sql.accept("NONE")) {
      return List.of();
    } else if (!sql.sees("(") || sql.sees("( )")) {
      throw sql.expected("columns in parentheses, or NONE,");
    }
    return read(sql.parenthesized());
  }

  /** Reads all that is left as columns, or fields such as {@code address.city}. */
  static List<ColumnPath> read(Tokens sql) {
    List<ColumnPath> columns = new ArrayList<>();
    for (Tokens column : sql.commaSeparated()) {
      columns.add(new ColumnPath(column.qualifiedName()));
      column.expectEnd();
    }
    return columns;
  }
}
