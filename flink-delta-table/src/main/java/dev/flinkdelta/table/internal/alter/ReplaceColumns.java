package dev.flinkdelta.table.internal.alter;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.SchemaJson;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.table.internal.definition.FlinkDeclarations;
import dev.flinkdelta.table.internal.definition.TableDefinitions;
import java.util.List;
import org.apache.flink.table.catalog.Column;

/**
 * ALTER TABLE REPLACE COLUMNS. As in Spark, a column that keeps its name keeps its values, so the
 * statement adds, drops, reorders, widens and comments columns by the rules of those changes.
 */
public final class ReplaceColumns {
  private ReplaceColumns() {}

  public static void apply(TableEditor table, List<Column> wanted) {
    StructType current = table.metadata().schema();
    StructType next = new StructType(wanted.stream().map(TableDefinitions::toField).toList());
    List<String> dropped = current.names().stream().filter(name -> next.indexOf(name) < 0).toList();
    List<String> added = next.names().stream().filter(name -> current.indexOf(name) < 0).toList();
    if (!dropped.isEmpty() && !added.isEmpty()) {
      throw new DeltaException(
          "It would lose %s and gain %s. To keep the values, use RENAME COLUMN; otherwise drop and add in two statements."
              .formatted(dropped, added));
    }
    table.note("REPLACE COLUMNS", "columns", Json.write(SchemaJson.toNode(next).path("fields")));
    ColumnEditor columns = table.columns();
    dropped.forEach(name -> columns.drop(ColumnPath.of(name), false));
    for (Column column : wanted) {
      ColumnPath path = ColumnPath.of(column.getName());
      if (added.contains(column.getName())) {
        columns.add(path, column, null);
      } else {
        columns.changeType(path, column);
        columns.comment(path, column.getComment().orElse(null));
        boolean isKey =
            FlinkDeclarations.primaryKey(table.metadata()).stream()
                .anyMatch(column.getName()::equalsIgnoreCase);
        columns.setNullable(path, !isKey && column.getDataType().getLogicalType().isNullable());
      }
    }
    columns.reorder(List.of(), next.names());
  }
}
