package dev.flinkdelta.rows.internal.enforce;

import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** What a schema demands of single values, at every depth: NOT NULL, and no value for void. */
@FunctionalInterface
interface ValueCheck {
  /** Throws {@link BadRowException} if a value, which is not null, breaks a rule. */
  void check(Object value);

  /** Returns the check of rows of a type against a struct, or null if there is nothing to check. */
  static @Nullable ValueCheck ofStruct(StructType struct, LogicalType input, String prefix) {
    List<Integer> required = new ArrayList<>();
    List<String> names = new ArrayList<>();
    List<ValueCheck> inner = new ArrayList<>();
    for (StructField field : struct.fields()) {
      int index = FlinkTypes.indexOf(input, field.name());
      if (index < 0) {
        continue;
      }
      String path = prefix + field.name();
      if (!field.nullable()) {
        required.add(index);
        names.add(path);
      }
      LogicalType type = input.getChildren().get(index).copy(true);
      ValueCheck check = of(field.type(), type, path);
      if (check != null) {
        RowData.FieldGetter getter = RowData.createFieldGetter(type, index);
        inner.add(row -> checkPresent(check, getter.getFieldOrNull((RowData) row)));
      }
    }
    if (required.isEmpty() && inner.isEmpty()) {
      return null;
    }
    int[] positions = required.stream().mapToInt(Integer::intValue).toArray();
    ValueCheck[] nested = inner.toArray(ValueCheck[]::new);
    return value -> {
      RowData row = (RowData) value;
      for (int i = 0; i < positions.length; i++) {
        if (row.isNullAt(positions[i])) {
          throw isNull(names.get(i));
        }
      }
      for (ValueCheck check : nested) {
        check.check(row);
      }
    };
  }

  private static @Nullable ValueCheck of(DataType type, LogicalType input, String path) {
    List<LogicalType> children = input.getChildren();
    if (type == PrimitiveType.VOID) {
      return value -> {
        throw new BadRowException(
            "`%s` has no type (void) and holds only NULL until ALTER COLUMN ... TYPE gives it one"
                .formatted(path));
      };
    } else if (type instanceof StructType struct) {
      return ofStruct(struct, input, path + ".");
    } else if (type instanceof ArrayType array) {
      return ofElements(
          array.elementType(), array.containsNull(), children.get(0), path + ".element");
    } else if (type instanceof MapType map) {
      ValueCheck keys = ofElements(map.keyType(), false, children.get(0), path + ".key");
      ValueCheck values =
          ofElements(map.valueType(), map.valueContainsNull(), children.get(1), path + ".value");
      return value -> {
        checkPresent(keys, ((MapData) value).keyArray());
        checkPresent(values, ((MapData) value).valueArray());
      };
    }
    return null;
  }

  private static @Nullable ValueCheck ofElements(
      DataType type, boolean nullable, LogicalType input, String path) {
    ValueCheck inner = of(type, input, path);
    if (nullable && inner == null) {
      return null;
    }
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(input.copy(true));
    return value -> {
      ArrayData array = (ArrayData) value;
      for (int i = 0; i < array.size(); i++) {
        if (!nullable && array.isNullAt(i)) {
          throw isNull(path);
        }
        if (inner != null) {
          checkPresent(inner, getter.getElementOrNull(array, i));
        }
      }
    };
  }

  private static void checkPresent(@Nullable ValueCheck check, @Nullable Object value) {
    if (check != null && value != null) {
      check.check(value);
    }
  }

  private static BadRowException isNull(String path) {
    return new BadRowException("`" + path + "` is NULL, but the table declares it NOT NULL");
  }
}
