package dev.flinkdelta.core.internal.parquet;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/** Delta schemas as Parquet schemas, laid out as Spark writes them. */
public final class ParquetSchemas {
  private static final int INT32_DIGITS = 9;
  private static final int INT64_DIGITS = 18;

  private ParquetSchemas() {}

  /** Returns the schema under physical names and field ids, without void columns. */
  public static MessageType of(StructType schema) {
    return new MessageType("table", fields(schema));
  }

  private static List<Type> fields(StructType struct) {
    List<Type> fields = new ArrayList<>();
    for (StructField field : struct.fields()) {
      if (field.type() != PrimitiveType.VOID) {
        Type type = of(field.physicalName(), field.type(), field.nullable());
        fields.add(field.fieldId().isPresent() ? type.withId(field.fieldId().getAsInt()) : type);
      }
    }
    return fields;
  }

  private static Type of(String name, DataType type, boolean nullable) {
    Repetition repetition = nullable ? Repetition.OPTIONAL : Repetition.REQUIRED;
    if (type instanceof StructType struct) {
      return new GroupType(repetition, name, fields(struct));
    } else if (type instanceof ArrayType array) {
      return Types.buildGroup(repetition)
          .as(LogicalTypeAnnotation.listType())
          .addField(
              new GroupType(
                  Repetition.REPEATED,
                  "list",
                  of("element", array.elementType(), array.containsNull())))
          .named(name);
    } else if (type instanceof MapType map) {
      return Types.buildGroup(repetition)
          .as(LogicalTypeAnnotation.mapType())
          .addField(
              new GroupType(
                  Repetition.REPEATED,
                  "key_value",
                  of("key", map.keyType(), false),
                  of("value", map.valueType(), map.valueContainsNull())))
          .named(name);
    } else if (type == PrimitiveType.VARIANT) {
      return new GroupType(
          repetition,
          name,
          of("value", PrimitiveType.BINARY, false),
          of("metadata", PrimitiveType.BINARY, false));
    } else if (type instanceof DecimalType decimal) {
      int digits = decimal.precision();
      PrimitiveTypeName stored =
          digits <= INT32_DIGITS
              ? PrimitiveTypeName.INT32
              : digits <= INT64_DIGITS
                  ? PrimitiveTypeName.INT64
                  : PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
      return Types.primitive(stored, repetition)
          .length(digits > INT64_DIGITS ? decimalBytes(decimal) : 0)
          .as(LogicalTypeAnnotation.decimalType(decimal.scale(), digits))
          .named(name);
    }
    PrimitiveType primitive = (PrimitiveType) type;
    return Types.primitive(stored(primitive), repetition).as(annotation(primitive)).named(name);
  }

  private static PrimitiveTypeName stored(PrimitiveType type) {
    return switch (type) {
      case BOOLEAN -> PrimitiveTypeName.BOOLEAN;
      case BYTE, SHORT, INTEGER, DATE -> PrimitiveTypeName.INT32;
      case LONG, TIMESTAMP, TIMESTAMP_NTZ -> PrimitiveTypeName.INT64;
      case FLOAT -> PrimitiveTypeName.FLOAT;
      case DOUBLE -> PrimitiveTypeName.DOUBLE;
      case STRING, BINARY -> PrimitiveTypeName.BINARY;
      case VARIANT, VOID ->
          throw new DeltaException(
              "Parquet cannot store " + type + " in an array or a map. Give it another type.");
    };
  }

  private static @Nullable LogicalTypeAnnotation annotation(PrimitiveType type) {
    return switch (type) {
      case BYTE -> LogicalTypeAnnotation.intType(8, true);
      case SHORT -> LogicalTypeAnnotation.intType(16, true);
      case DATE -> LogicalTypeAnnotation.dateType();
      case STRING -> LogicalTypeAnnotation.stringType();
      case TIMESTAMP, TIMESTAMP_NTZ ->
          LogicalTypeAnnotation.timestampType(
              type == PrimitiveType.TIMESTAMP, LogicalTypeAnnotation.TimeUnit.MICROS);
      default -> null;
    };
  }

  /** Returns the fewest bytes that hold every value of a decimal type. */
  public static int decimalBytes(DecimalType type) {
    return BigInteger.TEN.pow(type.precision()).subtract(BigInteger.ONE).bitLength() / 8 + 1;
  }

  static void addDecimal(RecordConsumer out, DecimalType type, BigInteger unscaled) {
    if (type.precision() <= INT32_DIGITS) {
      out.addInteger(unscaled.intValueExact());
    } else if (type.precision() <= INT64_DIGITS) {
      out.addLong(unscaled.longValueExact());
    } else {
      byte[] bytes = unscaled.toByteArray();
      byte[] padded = new byte[decimalBytes(type)];
      Arrays.fill(padded, (byte) (unscaled.signum() < 0 ? -1 : 0));
      System.arraycopy(bytes, 0, padded, padded.length - bytes.length, bytes.length);
      out.addBinary(Binary.fromConstantByteArray(padded));
    }
  }
}
