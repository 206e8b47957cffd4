package dev.flinkdelta.format.internal.encode;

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
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DateType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.IntType;
import org.apache.parquet.format.ListType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.Type;

/**
 * A Delta schema as a Parquet footer spells it: by physical names, with field ids where it has
 * them, and, like Spark's, with everything but map keys optional.
 */
final class ParquetSchema {
  /** The fields, depth first. */
  final List<SchemaElement> elements = new ArrayList<>();

  /** The path of each column. */
  final List<List<String>> columns = new ArrayList<>();

  /** A place inside a field, among the field's {@link NestedIds}. */
  private record IdPath(Map<String, Integer> ids, String path) {
    IdPath child(String name) {
      return new IdPath(ids, path + "." + name);
    }

    Optional<Integer> id() {
      return Optional.ofNullable(ids.get(path));
    }
  }

  ParquetSchema(StructType schema) {
    elements.add(new SchemaElement("table").setNum_children(schema.size()));
    addFields(schema, List.of());
  }

  private void addFields(StructType struct, List<String> path) {
    for (StructField field : struct.fields()) {
      SchemaElement element =
          add(
              field.physicalName(),
              field.type(),
              FieldRepetitionType.OPTIONAL,
              path,
              new IdPath(NestedIds.of(field), field.physicalName()));
      if (field.fieldId().isPresent()) {
        element.setField_id(field.fieldId().getAsInt());
      }
    }
  }

  private SchemaElement add(
      String name, DataType type, FieldRepetitionType repetition, List<String> parent, IdPath ids) {
    SchemaElement element = new SchemaElement(name).setRepetition_type(repetition);
    elements.add(element);
    ids.id().ifPresent(element::setField_id);
    List<String> path = child(parent, name);
    if (type instanceof StructType struct) {
      element.setNum_children(struct.size());
      addFields(struct, path);
    } else if (type instanceof ArrayType array) {
      annotate(element, ConvertedType.LIST, LogicalType.LIST(new ListType()));
      List<String> list = addRepeated(element, "list", 1, path);
      add("element", array.elementType(), FieldRepetitionType.OPTIONAL, list, ids.child("element"));
    } else if (type instanceof MapType map) {
      annotate(
          element, ConvertedType.MAP, LogicalType.MAP(new org.apache.parquet.format.MapType()));
      List<String> pairs = addRepeated(element, "key_value", 2, path);
      add("key", map.keyType(), FieldRepetitionType.REQUIRED, pairs, ids.child("key"));
      add("value", map.valueType(), FieldRepetitionType.OPTIONAL, pairs, ids.child("value"));
    } else if (type == PrimitiveType.VARIANT) {
      element.setNum_children(2);
      add("value", PrimitiveType.BINARY, FieldRepetitionType.REQUIRED, path, ids);
      add("metadata", PrimitiveType.BINARY, FieldRepetitionType.REQUIRED, path, ids);
    } else {
      describeColumn(element, PhysicalType.of(type));
      columns.add(path);
    }
    return element;
  }

  private List<String> addRepeated(SchemaElement parent, String name, int size, List<String> path) {
    parent.setNum_children(1);
    elements.add(
        new SchemaElement(name)
            .setRepetition_type(FieldRepetitionType.REPEATED)
            .setNum_children(size));
    return child(path, name);
  }

  private static void describeColumn(SchemaElement element, PhysicalType physical) {
    element.setType(physical.id());
    if (physical.id() == Type.FIXED_LEN_BYTE_ARRAY) {
      element.setType_length(physical.width());
    }
    if (physical.type() instanceof DecimalType decimal) {
      element.setPrecision(decimal.precision()).setScale(decimal.scale());
      annotate(
          element,
          ConvertedType.DECIMAL,
          LogicalType.DECIMAL(
              new org.apache.parquet.format.DecimalType(decimal.scale(), decimal.precision())));
      return;
    }
    switch ((PrimitiveType) physical.type()) {
      case BYTE -> annotate(element, ConvertedType.INT_8, integer(8));
      case SHORT -> annotate(element, ConvertedType.INT_16, integer(16));
      case STRING -> annotate(element, ConvertedType.UTF8, LogicalType.STRING(new StringType()));
      case DATE -> annotate(element, ConvertedType.DATE, LogicalType.DATE(new DateType()));
      case TIMESTAMP -> annotate(element, ConvertedType.TIMESTAMP_MICROS, timestamp(true));
      case TIMESTAMP_NTZ -> annotate(element, ConvertedType.TIMESTAMP_MICROS, timestamp(false));
      default -> {}
    }
  }

  private static void annotate(SchemaElement element, ConvertedType legacy, LogicalType type) {
    element.setConverted_type(legacy).setLogicalType(type);
  }

  private static LogicalType integer(int bits) {
    return LogicalType.INTEGER(new IntType((byte) bits, true));
  }

  private static LogicalType timestamp(boolean isInstant) {
    return LogicalType.TIMESTAMP(new TimestampType(isInstant, TimeUnit.MICROS(new MicroSeconds())));
  }

  private static List<String> child(List<String> path, String name) {
    return Stream.concat(path.stream(), Stream.of(name)).toList();
  }
}
