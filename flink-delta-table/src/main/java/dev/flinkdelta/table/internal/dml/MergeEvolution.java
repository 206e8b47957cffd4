package dev.flinkdelta.table.internal.dml;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.schema.FilledColumns;
import dev.flinkdelta.core.internal.schema.MetadataChanges;
import dev.flinkdelta.core.internal.schema.SchemaMerge;
import dev.flinkdelta.core.internal.schema.TypeWidening;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.table.internal.alter.ColumnUses;
import dev.flinkdelta.table.internal.change.Operation;
import dev.flinkdelta.table.internal.definition.FlinkDeclarations;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

/**
 * Works out the schema that a MERGE WITH SCHEMA EVOLUTION leaves. As in Spark, each column or field
 * that a clause sets is merged with the source's of the same name, whatever value it is set to.
 */
final class MergeEvolution {
  private final Metadata table;
  private final List<ColumnPath> assigned = new ArrayList<>();

  private MergeEvolution(Merge merge, RowType source) {
    TargetTable target = merge.target();
    table = target.snapshot().metadata();
    for (Clause clause : merge.clauses()) {
      List<Assignment> values = clause.values();
      if (values == null) {
        starColumns(target, source).forEach(name -> assigned.add(ColumnPath.of(name)));
      } else if (values.stream().anyMatch(value -> value.column().isEmpty())) {
        target.spec().physicalType().getFieldNames().forEach(n -> assigned.add(ColumnPath.of(n)));
      } else if (clause.when() != Clause.When.NOT_MATCHED_BY_SOURCE) {
        values.forEach(value -> assigned.add(Assignments.withoutAlias(target, value.column())));
      }
    }
  }

  /** Returns the table's metadata after the statement, with physical names for its new fields. */
  static Metadata of(Merge merge, RowType source, Operation operation) {
    TargetTable target = merge.target();
    MergeEvolution evolution = new MergeEvolution(merge, source);
    Metadata evolved;
    try {
      evolved = evolution.evolve(target, source);
    } catch (DeltaException e) {
      throw operation.refuse(target.ref(), "its schema cannot evolve. " + e.getMessage());
    }
    return evolved.equals(evolution.table)
        ? evolution.table
        : MetadataChanges.prepare(target.ref().root(), evolution.table, evolved);
  }

  /** Returns the columns that a star sets: the source's, except those that the table computes. */
  static List<String> starColumns(TargetTable target, RowType source) {
    return source.getFieldNames().stream().filter(name -> !isVirtual(target, name)).toList();
  }

  private static boolean isVirtual(TargetTable target, String name) {
    return target.spec().schema().getColumns().stream()
            .anyMatch(column -> !column.isPhysical() && column.getName().equalsIgnoreCase(name))
        && (target.snapshot().schema().indexOf(name) < 0);
  }

  private Metadata evolve(TargetTable target, RowType source) {
    StructType wanted = struct(source, table.schema(), ColumnPath.of());
    StructType schema = new SchemaMerge(widens()).struct(table.schema(), wanted);
    for (ColumnPath path : assigned) {
      String column = path.names().get(0);
      if (schema.find(path).isEmpty()) {
        throw new DeltaException(
            "Neither the table nor the source has a column `%s`. Give the source one of that name."
                .formatted(path));
      } else if (isVirtual(target, column) || FlinkDeclarations.hasVirtualColumn(table, column)) {
        throw new DeltaException(
            "`%s` is a computed or metadata column of the table. Leave it out.".formatted(column));
      }
    }
    return table.withSchema(schema);
  }

  /** Returns the fields of a source's struct that are set, in whole or in part. */
  private StructType struct(RowType given, StructType stored, ColumnPath parent) {
    List<StructField> fields = new ArrayList<>();
    for (RowType.RowField field : given.getFields()) {
      ColumnPath path = parent.child(field.getName());
      StructField known = stored.find(field.getName()).orElse(null);
      if (assigned.stream().anyMatch(set -> set.startsWith(path) || path.startsWith(set))
          && (known == null || !FilledColumns.isComputed(known))) {
        DataType type =
            type(field.getType(), known == null ? PrimitiveType.VOID : known.type(), path);
        fields.add(
            new StructField(field.getName(), type, true)
                .withMetadataText(StructField.COMMENT, field.getDescription().orElse(null)));
      }
    }
    return new StructType(fields);
  }

  /** Takes VOID as the stored type of what the table lacks. All that is new is nullable. */
  private DataType type(LogicalType given, DataType stored, ColumnPath path) {
    boolean isNew = stored == PrimitiveType.VOID;
    List<LogicalType> parts = given.getChildren();
    if (given instanceof RowType row && (isNew || stored instanceof StructType)) {
      return struct(row, stored instanceof StructType known ? known : StructType.of(), path);
    } else if (given.is(LogicalTypeRoot.ARRAY) && (isNew || stored instanceof ArrayType)) {
      DataType element = stored instanceof ArrayType array ? array.elementType() : stored;
      return new ArrayType(type(parts.get(0), element, path.child("element")), true);
    } else if (given.is(LogicalTypeRoot.MAP) && (isNew || stored instanceof MapType)) {
      MapType known = stored instanceof MapType map ? map : new MapType(stored, stored, true);
      return new MapType(
          type(parts.get(0), known.keyType(), path.child("key")),
          type(parts.get(1), known.valueType(), path.child("value")),
          true);
    } else if (isNew) {
      return FlinkTypes.toDelta(given, path.toString());
    }
    return widened(given, stored, path);
  }

  private DataType widened(LogicalType given, DataType stored, ColumnPath path) {
    DataType wider =
        given.is(LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE)
            ? PrimitiveType.TIMESTAMP_NTZ
            : given.is(LogicalTypeFamily.NUMERIC)
                ? FlinkTypes.toDelta(given, path.toString())
                : stored;
    if (!widens() || !TypeWidening.isWidening(stored, wider)) {
      return stored;
    }
    ColumnUses.requireNoExpression(table, path);
    return wider;
  }

  private boolean widens() {
    return TableProperties.TYPE_WIDENING.get(table);
  }
}
