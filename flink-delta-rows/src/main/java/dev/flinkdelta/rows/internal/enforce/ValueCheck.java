package dev.flinkdelta.rows.internal.enforce;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** What a schema demands of single values, at every depth: NOT NULL and VARCHAR lengths. */
@FunctionalInterface
interface ValueCheck {
  /** Spark stores CHAR(n) and VARCHAR(n) as strings, with the declared type under this key. */
  String DECLARED_TYPE = "__CHAR_VARCHAR_TYPE_STRING";

  Pattern BOUNDED_STRING = Pattern.compile("(?i)(?:var)?char\\((\\d{1,9})\\)");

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
      ValueCheck check = ofField(field, type, path);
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

  private static @Nullable ValueCheck ofField(StructField field, LogicalType input, String path) {
    Matcher bounded = BOUNDED_STRING.matcher(field.metadataText(DECLARED_TYPE).orElse(""));
    if (!bounded.find()) {
      return of(field.type(), input, path);
    } else if (field.type() != PrimitiveType.STRING) {
      throw new DeltaException(
          "`"
              + path
              + "`: the length of a CHAR or VARCHAR inside a nested type cannot be checked. Change it to STRING.");
    }
    int limit = Integer.parseInt(bounded.group(1));
    return value -> {
      String text = value.toString();
      if (text.length() > limit && text.codePointCount(0, text.length()) > limit) {
        throw new BadRowException("`" + path + "` is longer than its " + limit + " characters");
      }
    };
  }

  private static @Nullable ValueCheck of(DataType type, LogicalType input, String path) {
    List<LogicalType> children = input.getChildren();
    if (type instanceof StructType struct) {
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
