package dev.flinkdelta.table.internal.python;

import dev.flinkdelta.core.DeltaException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.BasicArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.typeutils.ListTypeInfo;
import org.apache.flink.api.java.typeutils.MapTypeInfo;
import org.apache.flink.api.java.typeutils.ObjectArrayTypeInfo;
import org.apache.flink.api.java.typeutils.RowTypeInfo;
import org.apache.flink.table.types.AtomicDataType;
import org.apache.flink.table.types.CollectionDataType;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.DataTypeQueryable;
import org.apache.flink.table.types.FieldsDataType;
import org.apache.flink.table.types.KeyValueDataType;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeCasts;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** Matches the types of one table's columns with those that PyFlink can carry. */
record PythonTypes(String table) {
  /** Returns types that lose nothing: PyFlink's {@code SQL_TIMESTAMP} keeps only milliseconds. */
  TypeInformation<Row> forReading(RowType row) {
    return Types.ROW_NAMED(
        row.getFieldNames().toArray(String[]::new),
        row.getFields().stream()
            .map(field -> forReading(field.getName(), field.getType()))
            .toArray(TypeInformation<?>[]::new));
  }

  private TypeInformation<?> forReading(String column, LogicalType type) {
    List<LogicalType> parts = type.getChildren();
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> Types.BOOLEAN;
      case TINYINT -> Types.BYTE;
      case SMALLINT -> Types.SHORT;
      case INTEGER -> Types.INT;
      case BIGINT -> Types.LONG;
      case FLOAT -> Types.FLOAT;
      case DOUBLE -> Types.DOUBLE;
      case DECIMAL -> Types.BIG_DEC;
      case CHAR, VARCHAR -> Types.STRING;
      case BINARY, VARBINARY -> Types.PRIMITIVE_ARRAY(Types.BYTE);
      case DATE -> Types.LOCAL_DATE;
      case TIMESTAMP_WITHOUT_TIME_ZONE -> Types.LOCAL_DATE_TIME;
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> Types.INSTANT;
      case ARRAY -> Types.OBJECT_ARRAY(forReading(column, parts.get(0)));
      case MAP -> Types.MAP(forReading(column, parts.get(0)), forReading(column, parts.get(1)));
      case ROW -> forReading((RowType) type);
      default ->
          throw new DeltaException(
              "Cannot read %s into a Python stream: `%s` holds %s, which PyFlink lacks. Leave it out with columnNames, or convert it in SQL."
                  .formatted(table, column, type));
    };
  }

  /** Returns the row type with the Java class that a stream uses for each value. */
  DataType bind(RowType wanted, TypeInformation<?> stream) {
    return bind("", wanted, stream);
  }

  private DataType bind(String path, LogicalType wanted, TypeInformation<?> found) {
    Class<?> javaClass = found.getTypeClass();
    if (found instanceof DataTypeQueryable fromTable) {
      DataType given = fromTable.getDataType();
      if (LogicalTypeCasts.supportsAvoidingCast(given.getLogicalType(), wanted)) {
        requireOrder(path, wanted, DataType.getFieldNames(given));
        return given;
      }
    } else if (wanted instanceof RowType row) {
      if (found instanceof RowTypeInfo fields && fields.getArity() == row.getFieldCount()) {
        requireOrder(path, row, List.of(fields.getFieldNames()));
        return new FieldsDataType(row, Row.class, bindFields(path, row, fields));
      }
    } else if (wanted instanceof ArrayType array) {
      TypeInformation<?> element = elementOf(found);
      if (element != null) {
        DataType elements = bind(path, array.getElementType(), element);
        if (found instanceof PrimitiveArrayTypeInfo) {
          elements = elements.notNull().bridgedTo(javaClass.getComponentType());
        }
        LogicalType type = new ArrayType(array.isNullable(), elements.getLogicalType());
        return new CollectionDataType(type, javaClass, elements);
      }
    } else if (wanted instanceof MapType map) {
      if (found instanceof MapTypeInfo<?, ?> entries) {
        return new KeyValueDataType(
            map,
            bind(path, map.getKeyType(), entries.getKeyTypeInfo()),
            bind(path, map.getValueType(), entries.getValueTypeInfo()));
      }
    } else if (isPlain(found) && wanted.supportsInputConversion(javaClass)) {
      return new AtomicDataType(wanted, javaClass);
    }
    throw new DeltaException(
        "Cannot write to %s: %s is %s in the stream but %s in the sink's row type. Give the stream's last operator an output_type that fits."
            .formatted(table, describe(path), found, wanted));
  }

  private List<DataType> bindFields(String path, RowType row, RowTypeInfo fields) {
    String prefix = path.isEmpty() ? "" : path + ".";
    return IntStream.range(0, row.getFieldCount())
        .mapToObj(
            i -> bind(prefix + row.getFieldNames().get(i), row.getTypeAt(i), fields.getTypeAt(i)))
        .toList();
  }

  /** Fields are taken by position, so one that has another field's name would swap columns. */
  private void requireOrder(String path, LogicalType wanted, List<String> found) {
    List<String> names = wanted instanceof RowType row ? row.getFieldNames() : List.of();
    for (int i = 0; i < found.size(); i++) {
      if (names.contains(found.get(i)) && !names.get(i).equals(found.get(i))) {
        throw new DeltaException(
            "Cannot write to %s: %s has the fields %s in the stream but %s in the sink's row type. Give both the same order."
                .formatted(table, describe(path), found, names));
      }
    }
  }

  /** Pickled objects are byte arrays too, which a STRING or BYTES column would take as they are. */
  private static boolean isPlain(TypeInformation<?> type) {
    return type.getTypeClass() != byte[].class || type instanceof PrimitiveArrayTypeInfo;
  }

  private static @Nullable TypeInformation<?> elementOf(TypeInformation<?> type) {
    if (type instanceof ObjectArrayTypeInfo<?, ?> array) {
      return array.getComponentInfo();
    } else if (type instanceof BasicArrayTypeInfo<?, ?> array) {
      return array.getComponentInfo();
    } else if (type instanceof PrimitiveArrayTypeInfo<?> array) {
      return array.getComponentType();
    }
    return type instanceof ListTypeInfo<?> list ? list.getElementTypeInfo() : null;
  }

  private static String describe(String path) {
    return path.isEmpty() ? "the record" : "`" + path + "`";
  }
}
