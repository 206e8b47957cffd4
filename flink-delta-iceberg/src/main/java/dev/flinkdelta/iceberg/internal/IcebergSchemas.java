package dev.flinkdelta.iceberg.internal;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.schema.IcebergCompat;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.NestedIds;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** A table's columns and partitioning in Iceberg's terms, under the ids that its files have. */
final class IcebergSchemas {
  private IcebergSchemas() {}

  static Schema schema(Metadata table) {
    return new Schema(struct(table.schema(), StructField::name).fields());
  }

  static PartitionSpec spec(Metadata table) {
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema(table));
    table.partitionSchema().names().forEach(spec::identity);
    return spec.build();
  }

  /** Returns how Iceberg finds the columns of files from before column mapping, which lack ids. */
  static String nameMapping(Metadata table) {
    return NameMappingParser.toJson(
        MappingUtil.create(new Schema(struct(table.schema(), StructField::physicalName).fields())));
  }

  private static Types.StructType struct(StructType struct, Function<StructField, String> naming) {
    List<Types.NestedField> fields = new ArrayList<>();
    for (StructField field : struct.fields()) {
      fields.add(
          Types.NestedField.builder()
              .withId(field.fieldId().orElseThrow(() -> noId(field)))
              .withName(naming.apply(field))
              .isOptional(field.nullable())
              .ofType(type(field.type(), field, field.physicalName(), naming))
              .withDoc(field.comment().orElse(null))
              .build());
    }
    return Types.StructType.of(fields);
  }

  private static Type type(
      DataType type, StructField owner, String path, Function<StructField, String> naming) {
    if (type instanceof StructType struct) {
      return struct(struct, naming);
    } else if (type instanceof ArrayType array) {
      int id = nestedId(owner, path + ".element");
      Type element = type(array.elementType(), owner, path + ".element", naming);
      return array.containsNull()
          ? Types.ListType.ofOptional(id, element)
          : Types.ListType.ofRequired(id, element);
    } else if (type instanceof MapType map) {
      int keyId = nestedId(owner, path + ".key");
      int valueId = nestedId(owner, path + ".value");
      Type key = type(map.keyType(), owner, path + ".key", naming);
      Type value = type(map.valueType(), owner, path + ".value", naming);
      return map.valueContainsNull()
          ? Types.MapType.ofOptional(keyId, valueId, key, value)
          : Types.MapType.ofRequired(keyId, valueId, key, value);
    } else if (type instanceof DecimalType decimal) {
      return Types.DecimalType.of(decimal.precision(), decimal.scale());
    }
    return switch ((PrimitiveType) type) {
      case BOOLEAN -> Types.BooleanType.get();
      case BYTE, SHORT, INTEGER -> Types.IntegerType.get();
      case LONG -> Types.LongType.get();
      case FLOAT -> Types.FloatType.get();
      case DOUBLE -> Types.DoubleType.get();
      case STRING -> Types.StringType.get();
      case BINARY -> Types.BinaryType.get();
      case DATE -> Types.DateType.get();
      case TIMESTAMP -> Types.TimestampType.withZone();
      case TIMESTAMP_NTZ -> Types.TimestampType.withoutZone();
      case VARIANT, VOID ->
          throw new DeltaException("Iceberg has no type for " + owner + ". Drop the column.");
    };
  }

  private static int nestedId(StructField owner, String path) {
    return Optional.ofNullable(NestedIds.of(owner).get(path)).orElseThrow(() -> noId(owner));
  }

  private static DeltaException noId(StructField field) {
    return new DeltaException(
        field + " lacks an id that Iceberg needs. " + IcebergCompat.UPGRADE + ".");
  }
}
