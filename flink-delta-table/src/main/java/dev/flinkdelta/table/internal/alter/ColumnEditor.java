package dev.flinkdelta.table.internal.alter;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.ColumnMappingMode;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.SchemaJson;
import dev.flinkdelta.core.internal.types.StringLimits;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.table.internal.definition.FlinkDeclarations;
import dev.flinkdelta.table.internal.definition.TableDefinitions;
import dev.flinkdelta.table.internal.sql.SqlText;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.table.catalog.TableChange.ColumnPosition;
import org.jspecify.annotations.Nullable;

/** Changes stored columns and their nested fields, which are found in any case. */
public final class ColumnEditor {
  private final TableEditor table;

  ColumnEditor(TableEditor table) {
    this.table = table;
  }

  public FillEditor filling() {
    return new FillEditor(table, this);
  }

  public void add(ColumnPath path, Column column, @Nullable ColumnPosition position) {
    add(path, TableDefinitions.toField(column), position);
    if (isTopLevel(path)) {
      if (FlinkDeclarations.hasVirtualColumn(metadata(), column.getName())) {
        throw exists(path);
      }
      table.update(FlinkDeclarations.recordPrecision(metadata(), column));
    }
  }

  void add(ColumnPath path, StructField field, @Nullable ColumnPosition position) {
    if (!field.nullable()) {
      throw new DeltaException(
          "The new column `"
              + path
              + "` cannot be NOT NULL: rows already written have no value for"
              + " it. Add it as nullable, fill it, and then SET NOT NULL.");
    }
    setSchema(
        NestedFields.editSiblings(
            metadata().schema(),
            path,
            fields -> {
              if (new StructType(fields).indexOf(field.name()) >= 0) {
                throw exists(path);
              }
              fields.add(indexFor(position, fields), field);
            }));
    table.noteItem("ADD COLUMNS", "columns", Json.object().set("column", describe(path, field)));
  }

  public void drop(ColumnPath path, boolean ifExists) {
    if (ifExists && !NestedFields.exists(metadata().schema(), path)) {
      return;
    }
    String column = topLevelName(path);
    edit(path, (fields, index) -> fields.remove((int) index));
    requireMapping("drop", path);
    ColumnUses.requireFree(metadata(), path, column);
    ColumnUses.requireNotClustering(table.snapshot(), path);
    if (isTopLevel(path)) {
      if (metadata().isPartitionColumn(column)) {
        throw new DeltaException("`" + column + "` is a partition column. Use REPLACE TABLE.");
      } else if (FlinkDeclarations.primaryKey(metadata()).contains(column)) {
        throw ColumnUses.inUse(path, "the primary key");
      }
      table.update(FlinkDeclarations.forgetPrecision(metadata(), column));
    }
    table.update(ColumnUses.followInStatistics(metadata(), path, null));
    table.noteItem("DROP COLUMNS", "columns", TextNode.valueOf(path.toString()));
  }

  public void rename(ColumnPath path, String name) {
    String column = topLevelName(path);
    requireMapping("rename", path);
    ColumnUses.requireFree(metadata(), path, column);
    replace(path, field -> field.withName(name));
    if (isTopLevel(path)) {
      if (FlinkDeclarations.hasVirtualColumn(metadata(), name)) {
        throw exists(ColumnPath.of(name));
      }
      List<String> partitions =
          metadata().partitionColumns().stream()
              .map(partition -> partition.equalsIgnoreCase(column) ? name : partition)
              .toList();
      Metadata renamed = metadata().withSchema(metadata().schema(), partitions);
      table.update(FlinkDeclarations.renameColumn(renamed, column, name));
    }
    table.update(ColumnUses.followInStatistics(metadata(), path, name));
    String parent = String.join(".", path.names().subList(0, path.names().size() - 1));
    table.note("RENAME COLUMN", "oldColumnPath", path.toString());
    table.note("RENAME COLUMN", "newColumnPath", isTopLevel(path) ? name : parent + "." + name);
  }

  /** Widens a type. A ROW may also gain, lose and reorder fields. NOT NULL stays as it is. */
  public void changeType(ColumnPath path, Column column) {
    String name = topLevelName(path);
    StructField wanted = TableDefinitions.toField(column);
    FillEditor.requireTypeStays(metadata().schema(), path, wanted.type());
    table.noteItem("CHANGE COLUMN", "columns", describe(path, wanted));
    new TypeChange(table, this).apply(path, wanted.type());
    new LimitChange(table).apply(path, column.getDataType().getLogicalType());
    if (isTopLevel(path)) {
      table.update(
          FlinkDeclarations.recordPrecision(
              metadata(), Column.physical(name, column.getDataType())));
    }
  }

  public void comment(ColumnPath path, @Nullable String comment) {
    change(path, field -> field.withMetadataText(StructField.COMMENT, comment));
  }

  public void setNullable(ColumnPath path, boolean nullable) {
    String column = topLevelName(path);
    if (nullable && isTopLevel(path) && FlinkDeclarations.primaryKey(metadata()).contains(column)) {
      throw ColumnUses.inUse(path, "the primary key");
    }
    change(
        path,
        field -> {
          if (field.nullable() && !nullable) {
            if (metadata().schema().along(path).isEmpty()) {
              throw new DeltaException(
                  "`" + path + "` is in an array or map, where NOT NULL cannot be set.");
            }
            table.require(
                "NOT NULL on `" + path + "`", SqlText.qualifiedName(path.names()) + " IS NOT NULL");
          }
          return field.withNullable(nullable);
        });
  }

  public void move(ColumnPath path, ColumnPosition position) {
    edit(
        path,
        (fields, index) -> {
          StructField field = fields.remove((int) index);
          fields.add(indexFor(position, fields), field);
          table.noteItem(
              "CHANGE COLUMN",
              "columns",
              describe(path, field).put("position", position.toString()));
        });
  }

  /** Puts the fields of the ROW at a path, or the table's columns, in the order of the names. */
  void reorder(List<String> path, List<String> names) {
    setSchema(
        (StructType)
            NestedFields.editType(
                metadata().schema(),
                path,
                type ->
                    new StructType(
                        names.stream()
                            .map(((StructType) type)::find)
                            .flatMap(Optional::stream)
                            .toList())));
  }

  void change(ColumnPath path, UnaryOperator<StructField> change) {
    replace(
        path,
        field -> {
          StructField changed = change.apply(field);
          if (!changed.equals(field)) {
            table.noteItem("CHANGE COLUMN", "columns", describe(path, changed));
          }
          return changed;
        });
  }

  private void replace(ColumnPath path, UnaryOperator<StructField> change) {
    edit(path, (fields, index) -> fields.set(index, change.apply(fields.get(index))));
  }

  private void edit(ColumnPath path, BiConsumer<List<StructField>, Integer> edit) {
    setSchema(NestedFields.editField(metadata().schema(), path, edit));
  }

  private void setSchema(StructType schema) {
    table.update(metadata().withSchema(StringLimits.carry(metadata().schema(), schema)));
  }

  private Metadata metadata() {
    return table.metadata();
  }

  private String topLevelName(ColumnPath path) {
    List<StructField> columns = metadata().schema().fields();
    return columns.get(NestedFields.indexOf(columns, path.names().get(0))).name();
  }

  private void requireMapping(String verb, ColumnPath path) {
    if (metadata().columnMappingMode() == ColumnMappingMode.NONE) {
      throw new DeltaException(
          "To "
              + verb
              + " `"
              + path
              + "` without rewriting data, the table needs column mapping,"
              + " which its readers must support. Turn it on with ALTER TABLE ... SET"
              + " ('delta.columnMapping.mode' = 'name').");
    }
  }

  private static boolean isTopLevel(ColumnPath path) {
    return path.names().size() == 1;
  }

  private static DeltaException exists(ColumnPath path) {
    return new DeltaException("It has a column `" + path + "` already. Choose another name.");
  }

  private static int indexFor(@Nullable ColumnPosition position, List<StructField> fields) {
    if (position instanceof TableChange.After after) {
      return NestedFields.indexOf(fields, after.column()) + 1;
    }
    return position == null ? fields.size() : 0;
  }

  private static ObjectNode describe(ColumnPath path, StructField field) {
    StructType alone = StructType.of(field.withName(path.toString()));
    return (ObjectNode) SchemaJson.toNode(alone).path("fields").path(0);
  }
}
