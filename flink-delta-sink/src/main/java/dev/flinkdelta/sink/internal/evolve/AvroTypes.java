package dev.flinkdelta.sink.internal.evolve;

import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;

/** Maps Avro schemas to Delta's. Every field is nullable, because a later schema may drop it. */
final class AvroTypes {
  private final RecordLimits limits;
  private int columns;

  private AvroTypes(RecordLimits limits) {
    this.limits = limits;
  }

  static StructType toDelta(Schema record, RecordLimits limits) {
    return new AvroTypes(limits).struct(record, "", 1);
  }

  private StructType struct(Schema record, String prefix, int level) {
    List<StructField> fields = new ArrayList<>();
    for (Schema.Field field : record.getFields()) {
      // Counting as we go ends a recursive schema before it grows exponentially.
      limits.checkColumns(++columns);
      String path = prefix + field.name();
      Schema schema = withoutNull(field.schema(), path);
      if (schema.getType() != Schema.Type.NULL) {
        fields.add(
            new StructField(field.name(), of(schema, path, level + 1), true)
                .withMetadataText(StructField.COMMENT, field.doc()));
      }
    }
    return new StructType(fields);
  }

  private DataType of(Schema nullable, String path, int level) {
    Schema schema = withoutNull(nullable, path);
    Schema.Type kind = schema.getType();
    if (kind != Schema.Type.RECORD && kind != Schema.Type.ARRAY && kind != Schema.Type.MAP) {
      return scalar(schema, path);
    }
    limits.checkDepth(level);
    return switch (kind) {
      case ARRAY -> new ArrayType(of(schema.getElementType(), path + ".element", level + 1), true);
      case MAP ->
          new MapType(
              PrimitiveType.STRING, of(schema.getValueType(), path + ".value", level + 1), true);
      default -> struct(schema, path + ".", level);
    };
  }

  static DataType scalar(Schema schema, String path) {
    if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
      if (decimal.getPrecision() > DecimalType.MAX_PRECISION) {
        throw unsupported(path, "a decimal of more than 38 digits");
      }
      return new DecimalType(decimal.getPrecision(), decimal.getScale());
    }
    return switch (logicalName(schema)) {
      case "date" -> PrimitiveType.DATE;
      case "timestamp-millis", "timestamp-micros" -> PrimitiveType.TIMESTAMP;
      case "local-timestamp-millis", "local-timestamp-micros" -> PrimitiveType.TIMESTAMP_NTZ;
      default ->
          switch (schema.getType()) {
            case BOOLEAN -> PrimitiveType.BOOLEAN;
            case INT -> PrimitiveType.INTEGER;
            case LONG -> PrimitiveType.LONG;
            case FLOAT -> PrimitiveType.FLOAT;
            case DOUBLE -> PrimitiveType.DOUBLE;
            case STRING, ENUM -> PrimitiveType.STRING;
            case BYTES, FIXED -> PrimitiveType.BINARY;
            default -> throw unsupported(path, "of Avro's type " + schema.getType().getName());
          };
    };
  }

  static String logicalName(Schema schema) {
    return schema.getLogicalType() == null ? "" : schema.getLogicalType().getName();
  }

  /** Returns the one branch of a union that is not null. */
  static Schema withoutNull(Schema schema, String path) {
    if (schema.getType() != Schema.Type.UNION) {
      return schema;
    }
    List<Schema> branches =
        schema.getTypes().stream().filter(branch -> branch.getType() != Schema.Type.NULL).toList();
    if (branches.size() > 1) {
      throw unsupported(path, "a union of several types");
    }
    return branches.isEmpty() ? Schema.create(Schema.Type.NULL) : branches.get(0);
  }

  private static BadRowException unsupported(String path, String what) {
    return new BadRowException("`" + path + "` is " + what + ", for which Delta has no type");
  }
}
