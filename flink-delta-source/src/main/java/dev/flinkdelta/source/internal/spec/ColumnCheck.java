package dev.flinkdelta.source.internal.spec;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.schema.TypeWidening;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

/** Refuses, before a job starts, columns that the table lacks or cannot give in their type. */
public final class ColumnCheck {
  private final ScanSpec spec;
  private final List<String> problems = new ArrayList<>();

  private ColumnCheck(ScanSpec spec) {
    this.spec = spec;
  }

  public static void run(ScanSpec spec) {
    ColumnCheck check = new ColumnCheck(spec);
    for (ScanColumn column : spec.query().columns()) {
      if (column instanceof ScanColumn.Source source) {
        LogicalType own = source.provenance().type().getLogicalType();
        check.type(ColumnPath.of(column.name()), FlinkTypes.toDelta(own, ""), column.type());
      } else if (column instanceof ScanColumn.Data data) {
        check.field(data.path(), spec.metadata().schema().find(data.path()), data.type());
      }
    }
    if (!check.problems.isEmpty()) {
      throw new DeltaException(
          "Cannot read version "
              + spec.version()
              + " of "
              + spec.table()
              + ": "
              + String.join("; ", check.problems)
              + ". Declare the columns as the table has them: "
              + spec.metadata().schema()
              + ".");
    }
  }

  private void field(ColumnPath path, Optional<StructField> stored, LogicalType wanted) {
    if (stored.isPresent()) {
      type(path, stored.get().type(), wanted);
    } else if (!wasAddedLater(path)) {
      problems.add("it has no column `" + path + "`");
    }
  }

  /** A declaration of today's table also serves for its past, where newer columns are NULL. */
  private boolean wasAddedLater(ColumnPath path) {
    return spec.options().isTimeTravel()
        && spec.latest().metadata().schema().find(path).isPresent();
  }

  private void type(ColumnPath path, DataType stored, LogicalType wanted) {
    List<LogicalType> parts = wanted.getChildren();
    if (stored instanceof StructType struct && wanted instanceof RowType row) {
      for (RowType.RowField field : row.getFields()) {
        field(path.child(field.getName()), struct.find(field.getName()), field.getType());
      }
    } else if (stored instanceof ArrayType array && wanted.is(LogicalTypeRoot.ARRAY)) {
      type(path.child("element"), array.elementType(), parts.get(0));
    } else if (stored instanceof MapType map && wanted.is(LogicalTypeRoot.MAP)) {
      type(path.child("key"), map.keyType(), parts.get(0));
      type(path.child("value"), map.valueType(), parts.get(1));
    } else if (stored != PrimitiveType.VOID) {
      DataType asked = toDelta(wanted, path);
      if (!stored.equals(asked) && !TypeWidening.isWidening(stored, asked)) {
        problems.add("column `" + path + "` is " + wanted + " in the job but " + stored + " there");
      }
    }
  }

  /** A timestamp of any precision can be read, though not written. */
  public static DataType toDelta(LogicalType type, ColumnPath path) {
    if (type.is(LogicalTypeFamily.TIMESTAMP)) {
      return type.is(LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE)
          ? PrimitiveType.TIMESTAMP_NTZ
          : PrimitiveType.TIMESTAMP;
    }
    return FlinkTypes.toDelta(type, path.toString());
  }
}
