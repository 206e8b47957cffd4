package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.schema.TypeWidening;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.source.internal.spec.ColumnCheck;
import java.util.List;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

/**
 * Refuses a declaration of an existing table that could neither read nor write one of its columns.
 */
final class DeclaredTypes {
  private DeclaredTypes() {}

  static void requireFit(Snapshot table, ResolvedSchema declared) {
    check(
        table, ColumnPath.of(), table.schema(), declared.toPhysicalRowDataType().getLogicalType());
  }

  private static void check(
      Snapshot table, ColumnPath path, DataType stored, LogicalType declared) {
    List<LogicalType> parts = declared.getChildren();
    if (stored instanceof StructType struct && declared instanceof RowType row) {
      for (RowType.RowField field : row.getFields()) {
        struct
            .find(field.getName())
            .ifPresent(
                found -> check(table, path.child(found.name()), found.type(), field.getType()));
      }
    } else if (stored instanceof ArrayType array && declared.is(LogicalTypeRoot.ARRAY)) {
      check(table, path.child("element"), array.elementType(), parts.get(0));
    } else if (stored instanceof MapType map && declared.is(LogicalTypeRoot.MAP)) {
      check(table, path.child("key"), map.keyType(), parts.get(0));
      check(table, path.child("value"), map.valueType(), parts.get(1));
    } else if (stored != PrimitiveType.VOID) {
      DataType asked = ColumnCheck.toDelta(declared, path);
      if (!stored.equals(asked)
          && !TypeWidening.isWidening(stored, asked)
          && !TypeWidening.isWidening(asked, stored)) {
        String advice = stored == PrimitiveType.TIMESTAMP ? ", which is Spark's TIMESTAMP" : "";
        throw new DeltaException(
            "Cannot declare column `%s` of %s as %s. Write %s%s, or leave the columns out to take them from the table."
                .formatted(path, table, declared, stored, advice));
      }
    }
  }
}
