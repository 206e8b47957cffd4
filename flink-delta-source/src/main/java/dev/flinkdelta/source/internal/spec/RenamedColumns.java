package dev.flinkdelta.source.internal.spec;

import dev.flinkdelta.core.internal.action.ColumnMappingMode;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

/**
 * Lets a declaration of today's table read an earlier version. A column that was renamed since
 * would otherwise pass for a new one, and read as NULL.
 */
public final class RenamedColumns {
  private RenamedColumns() {}

  /** Returns the scan with today's name for each column that is declared by that name. */
  public static ScanSpec follow(ScanSpec scan, RowType declared) {
    Metadata then = scan.metadata();
    // Otherwise the newest version is not needed, and may be one that we cannot read.
    if (!scan.options().isTimeTravel() || !lacksAName(then.schema(), declared)) {
      return scan;
    }
    StructType renamed = struct(then.schema(), scan.latest().metadata().schema(), declared);
    if (renamed.equals(then.schema())) {
      return scan;
    }
    List<String> partitions =
        then.partitionColumns().stream()
            .map(name -> renamed.field(then.schema().indexOf(name)).name())
            .toList();
    Metadata mapped =
        then.columnMappingMode() == ColumnMappingMode.NONE
            ? then.withProperty(TableProperties.COLUMN_MAPPING_MODE.key(), "name")
            : then;
    return new ScanSpec(
        scan.table(),
        scan.access(),
        mapped.withSchema(renamed, partitions),
        scan.version(),
        scan.options(),
        scan.query());
  }

  private static boolean lacksAName(DataType then, LogicalType declared) {
    List<LogicalType> parts = declared.getChildren();
    if (then instanceof StructType struct && declared instanceof RowType row) {
      return row.getFields().stream()
          .anyMatch(
              wanted ->
                  struct
                      .find(wanted.getName())
                      .map(old -> lacksAName(old.type(), wanted.getType()))
                      .orElse(true));
    } else if (then instanceof MapType map && declared.is(LogicalTypeRoot.MAP)) {
      return lacksAName(map.keyType(), parts.get(0)) || lacksAName(map.valueType(), parts.get(1));
    }
    return then instanceof ArrayType array
        && declared.is(LogicalTypeRoot.ARRAY)
        && lacksAName(array.elementType(), parts.get(0));
  }

  private static StructType struct(StructType then, StructType today, LogicalType declared) {
    return new StructType(
        then.fields().stream().map(field -> field(field, then, today, declared)).toList());
  }

  private static StructField field(
      StructField old, StructType then, StructType today, LogicalType declared) {
    Optional<StructField> same =
        today.fields().stream()
            .filter(now -> now.physicalName().equals(old.physicalName()))
            .findFirst();
    int index = same.map(now -> FlinkTypes.indexOf(declared, now.name())).orElse(-1);
    if (index < 0) {
      return old;
    }
    StructField now = same.orElseThrow();
    StructField field =
        old.withType(type(old.type(), now.type(), declared.getChildren().get(index)));
    // A name that the version has itself keeps that meaning.
    return then.indexOf(now.name()) >= 0
        ? field
        : field
            .withName(now.name())
            .withMetadataText(StructField.PHYSICAL_NAME, old.physicalName());
  }

  private static DataType type(DataType then, DataType today, LogicalType declared) {
    List<LogicalType> parts = declared.getChildren();
    if (then instanceof StructType a
        && today instanceof StructType b
        && declared.is(LogicalTypeRoot.ROW)) {
      return struct(a, b, declared);
    } else if (then instanceof ArrayType a
        && today instanceof ArrayType b
        && declared.is(LogicalTypeRoot.ARRAY)) {
      return new ArrayType(type(a.elementType(), b.elementType(), parts.get(0)), a.containsNull());
    } else if (then instanceof MapType a
        && today instanceof MapType b
        && declared.is(LogicalTypeRoot.MAP)) {
      return new MapType(
          type(a.keyType(), b.keyType(), parts.get(0)),
          type(a.valueType(), b.valueType(), parts.get(1)),
          a.valueContainsNull());
    }
    return then;
  }
}
