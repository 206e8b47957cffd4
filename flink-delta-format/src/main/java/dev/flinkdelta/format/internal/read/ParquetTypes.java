package dev.flinkdelta.format.internal.read;

import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.decode.ParquetField;
import dev.flinkdelta.format.internal.decode.UnreadableFileException;
import java.util.List;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;

/**
 * Gives the Delta types of a Parquet schema. Everything is nullable, as the next file of a folder
 * may differ from this one.
 */
final class ParquetTypes {
  private ParquetTypes() {}

  static StructType struct(ParquetField group) {
    return new StructType(
        group.children().stream()
            .map(
                field ->
                    new StructField(
                        field.name(),
                        field.isRepeated() ? new ArrayType(type(field), true) : type(field),
                        true))
            .toList());
  }

  private static DataType type(ParquetField field) {
    if (field.isLeaf()) {
      return leaf(field);
    }
    LogicalType logical = logical(field);
    ConvertedType converted = field.element().getConverted_type();
    boolean isList = logical.isSetLIST() || converted == ConvertedType.LIST;
    boolean isMap =
        logical.isSetMAP()
            || converted == ConvertedType.MAP
            || converted == ConvertedType.MAP_KEY_VALUE;
    if (logical.isSetVARIANT()) {
      return PrimitiveType.VARIANT;
    } else if (!isList && !isMap) {
      return struct(field);
    } else if (field.children().size() != 1 || !field.children().get(0).isRepeated()) {
      throw lacking(field, "a malformed list or map");
    }
    ParquetField repeated = field.children().get(0);
    if (isList) {
      return new ArrayType(type(FileColumns.element(field, repeated)), true);
    }
    List<ParquetField> entry = repeated.children();
    if (entry.size() != 2) {
      throw lacking(field, "a map without values");
    }
    return new MapType(type(entry.get(0)), type(entry.get(1)), true);
  }

  private static DataType leaf(ParquetField field) {
    SchemaElement element = field.element();
    LogicalType logical = logical(field);
    ConvertedType converted = element.getConverted_type();
    if (logical.isSetTIME()
        || converted == ConvertedType.TIME_MILLIS
        || converted == ConvertedType.TIME_MICROS) {
      throw lacking(field, "a time of day");
    } else if (logical.isSetUUID()
        || logical.isSetFLOAT16()
        || converted == ConvertedType.INTERVAL) {
      throw lacking(field, "a UUID, half float or interval");
    }
    StoredType stored = StoredType.of(field);
    return switch (stored.kind()) {
      case DECIMAL ->
          new DecimalType(
              logical.isSetDECIMAL() ? logical.getDECIMAL().getPrecision() : element.getPrecision(),
              stored.scale());
      case DATE -> PrimitiveType.DATE;
      case MILLIS, MICROS ->
          stored.instant() ? PrimitiveType.TIMESTAMP : PrimitiveType.TIMESTAMP_NTZ;
      case NANOS -> throw lacking(field, "a timestamp in nanoseconds");
      case UNSIGNED -> integer(2 * bits(field));
      case PLAIN -> plain(field);
    };
  }

  private static DataType plain(ParquetField field) {
    LogicalType logical = logical(field);
    ConvertedType converted = field.element().getConverted_type();
    boolean isText =
        logical.isSetSTRING()
            || logical.isSetENUM()
            || logical.isSetJSON()
            || converted == ConvertedType.UTF8
            || converted == ConvertedType.ENUM
            || converted == ConvertedType.JSON;
    return switch (field.physicalType()) {
      case BOOLEAN -> PrimitiveType.BOOLEAN;
      case INT32, INT64 -> integer(bits(field));
      case INT96 -> PrimitiveType.TIMESTAMP;
      case FLOAT -> PrimitiveType.FLOAT;
      case DOUBLE -> PrimitiveType.DOUBLE;
      case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> isText ? PrimitiveType.STRING : PrimitiveType.BINARY;
    };
  }

  private static int bits(ParquetField field) {
    ConvertedType converted = field.element().getConverted_type();
    if (logical(field).isSetINTEGER()) {
      return logical(field).getINTEGER().getBitWidth();
    } else if (converted == ConvertedType.INT_8 || converted == ConvertedType.UINT_8) {
      return Byte.SIZE;
    } else if (converted == ConvertedType.INT_16 || converted == ConvertedType.UINT_16) {
      return Short.SIZE;
    }
    return field.physicalType() == Type.INT32 ? Integer.SIZE : Long.SIZE;
  }

  private static DataType integer(int bits) {
    return switch (bits) {
      case Byte.SIZE -> PrimitiveType.BYTE;
      case Short.SIZE -> PrimitiveType.SHORT;
      case Integer.SIZE -> PrimitiveType.INTEGER;
      case Long.SIZE -> PrimitiveType.LONG;
      default -> new DecimalType(20, 0);
    };
  }

  private static LogicalType logical(ParquetField field) {
    return field.element().isSetLogicalType()
        ? field.element().getLogicalType()
        : new LogicalType();
  }

  private static UnreadableFileException lacking(ParquetField field, String what) {
    return new UnreadableFileException(
        "its column `"
            + field.path()
            + "` is "
            + what
            + ", which Delta lacks. Rewrite the file with another type.");
  }
}
