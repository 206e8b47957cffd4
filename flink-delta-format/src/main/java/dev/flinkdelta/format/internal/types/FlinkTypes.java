package dev.flinkdelta.format.internal.types;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.SmallIntType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.TinyIntType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.VariantType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.types.utils.LogicalTypeDataTypeConverter;

/** Maps Delta's types to Flink's and back. */
public final class FlinkTypes {
  /** Delta's timestamps are microseconds. */
  public static final int TIMESTAMP_PRECISION = 6;

  private static final String VARIANT_ROOT = "VARIANT";

  private FlinkTypes() {}

  /** Returns the type of a table's rows, with column comments as descriptions. */
  public static RowType toFlink(StructType schema) {
    return new RowType(
        false,
        schema.fields().stream()
            .map(
                field ->
                    new RowType.RowField(
                        field.name(),
                        toFlink(field.type(), field.nullable()),
                        field.comment().orElse(null)))
            .toList());
  }

  public static LogicalType toFlink(DataType type, boolean nullable) {
    if (type instanceof StructType struct) {
      return toFlink(struct).copy(nullable);
    } else if (type instanceof ArrayType array) {
      return new org.apache.flink.table.types.logical.ArrayType(
          nullable, toFlink(array.elementType(), array.containsNull()));
    } else if (type instanceof MapType map) {
      // Keys are never null, but MAP<STRING, INT> should come back as it was declared.
      return new org.apache.flink.table.types.logical.MapType(
          nullable,
          toFlink(map.keyType(), true),
          toFlink(map.valueType(), map.valueContainsNull()));
    } else if (type instanceof DecimalType decimal) {
      return new org.apache.flink.table.types.logical.DecimalType(
          nullable, decimal.precision(), decimal.scale());
    }
    return switch ((PrimitiveType) type) {
      case BOOLEAN -> new BooleanType(nullable);
      case BYTE -> new TinyIntType(nullable);
      case SHORT -> new SmallIntType(nullable);
      case INTEGER -> new IntType(nullable);
      case LONG -> new BigIntType(nullable);
      case FLOAT -> new FloatType(nullable);
      case DOUBLE -> new DoubleType(nullable);
      case STRING -> new VarCharType(nullable, VarCharType.MAX_LENGTH);
      case BINARY -> new VarBinaryType(nullable, VarBinaryType.MAX_LENGTH);
      case DATE -> new DateType(nullable);
      case TIMESTAMP -> new LocalZonedTimestampType(nullable, TIMESTAMP_PRECISION);
      case TIMESTAMP_NTZ -> new TimestampType(nullable, TIMESTAMP_PRECISION);
      case VARIANT -> variant(nullable);
      // Flink's runtime cannot carry a column of its NULL type.
      case VOID -> VarCharType.STRING_TYPE;
    };
  }

  /** Returns the type as schemas and table descriptors take it. */
  public static org.apache.flink.table.types.DataType toDataType(LogicalType type) {
    return LogicalTypeDataTypeConverter.toDataType(type);
  }

  /** Returns the schema of a table for such rows, or refuses a type that Delta lacks. */
  public static StructType toDelta(RowType rowType) {
    return struct(rowType, "");
  }

  /**
   * Returns the Delta type that holds every value of a Flink type.
   *
   * @param column the name that a refusal gives
   */
  public static DataType toDelta(LogicalType type, String column) {
    List<LogicalType> children = type.getChildren();
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> PrimitiveType.BOOLEAN;
      case TINYINT -> PrimitiveType.BYTE;
      case SMALLINT -> PrimitiveType.SHORT;
      case INTEGER -> PrimitiveType.INTEGER;
      case BIGINT -> PrimitiveType.LONG;
      case FLOAT -> PrimitiveType.FLOAT;
      case DOUBLE -> PrimitiveType.DOUBLE;
      case CHAR, VARCHAR -> PrimitiveType.STRING;
      case BINARY, VARBINARY -> PrimitiveType.BINARY;
      case DATE -> PrimitiveType.DATE;
      case DECIMAL ->
          new DecimalType(LogicalTypeChecks.getPrecision(type), LogicalTypeChecks.getScale(type));
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> timestamp(type, column, PrimitiveType.TIMESTAMP);
      case TIMESTAMP_WITHOUT_TIME_ZONE -> timestamp(type, column, PrimitiveType.TIMESTAMP_NTZ);
      case ARRAY ->
          new ArrayType(
              toDelta(children.get(0), column + ".element"), children.get(0).isNullable());
      case MAP ->
          new MapType(
              toDelta(children.get(0), column + ".key"),
              toDelta(children.get(1), column + ".value"),
              children.get(1).isNullable());
      case ROW, STRUCTURED_TYPE -> struct(type, column + ".");
      default -> {
        if (!isVariant(type)) {
          throw refusal(type, column, "which Delta lacks", substitute(type));
        }
        yield PrimitiveType.VARIANT;
      }
    };
  }

  /** Tells whether a type is VARIANT, on any Flink version. */
  public static boolean isVariant(LogicalType type) {
    return type.getTypeRoot().name().equals(VARIANT_ROOT);
  }

  /** Tells whether a type is VARIANT, or has one at any depth. */
  public static boolean holdsVariant(LogicalType type) {
    return isVariant(type) || type.getChildren().stream().anyMatch(FlinkTypes::holdsVariant);
  }

  /** Returns the position of a row type's field, ignoring case, or -1. */
  public static int indexOf(LogicalType rowType, String name) {
    List<String> names = LogicalTypeChecks.getFieldNames(rowType);
    for (int i = 0; i < names.size(); i++) {
      if (names.get(i).equalsIgnoreCase(name)) {
        return i;
      }
    }
    return -1;
  }

  private static StructType struct(LogicalType type, String prefix) {
    List<String> names = LogicalTypeChecks.getFieldNames(type);
    List<LogicalType> types = type.getChildren();
    List<StructField> fields = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      LogicalType child = types.get(i);
      String comment =
          type instanceof RowType row ? row.getFields().get(i).getDescription().orElse(null) : null;
      fields.add(
          new StructField(names.get(i), toDelta(child, prefix + names.get(i)), child.isNullable())
              .withMetadataText(StructField.COMMENT, comment));
    }
    return new StructType(fields);
  }

  private static DataType timestamp(LogicalType type, String column, PrimitiveType result) {
    if (LogicalTypeChecks.getPrecision(type) > TIMESTAMP_PRECISION) {
      throw refusal(type, column, "but Delta keeps only microseconds", result + "(6)");
    }
    return result;
  }

  private static String substitute(LogicalType type) {
    return switch (type.getTypeRoot()) {
      case TIMESTAMP_WITH_TIME_ZONE -> "TIMESTAMP_LTZ(6)";
      case MULTISET -> "a MAP of counts";
      case RAW -> "BYTES";
      default -> "another type, such as STRING";
    };
  }

  private static DeltaException refusal(
      LogicalType type, String column, String reason, String substitute) {
    return new DeltaException(
        "Column `%s` is %s, %s. Declare or cast it as %s."
            .formatted(column, type.copy(true).asSummaryString(), reason, substitute));
  }

  private static LogicalType variant(boolean nullable) {
    if (Arrays.stream(LogicalTypeRoot.values()).noneMatch(r -> r.name().equals(VARIANT_ROOT))) {
      throw new DeltaException(
          "The table has a VARIANT column, which needs Flink 2.1 or later. Upgrade Flink, or declare the table without that column.");
    }
    return Variants.type(nullable);
  }

  /** A class of its own that is loaded only when used, because Flink 2.0 lacks the type. */
  private static final class Variants {
    static LogicalType type(boolean nullable) {
      return new VariantType(nullable);
    }
  }
}
