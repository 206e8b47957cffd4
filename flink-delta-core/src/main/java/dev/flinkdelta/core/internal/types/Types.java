package dev.flinkdelta.core.internal.types;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Walks over nested types. */
public final class Types {
  private Types() {}

  /** Returns a type and every type inside it. */
  public static Stream<DataType> allTypes(DataType type) {
    Stream<DataType> children = Stream.empty();
    if (type instanceof StructType struct) {
      children = struct.fields().stream().map(StructField::type);
    } else if (type instanceof ArrayType array) {
      children = Stream.of(array.elementType());
    } else if (type instanceof MapType map) {
      children = Stream.of(map.keyType(), map.valueType());
    }
    return Stream.concat(Stream.of(type), children.flatMap(Types::allTypes));
  }

  /** Returns the fields at every depth, those inside arrays and maps too. */
  public static Stream<StructField> allFields(DataType type) {
    return allTypes(type)
        .flatMap(t -> t instanceof StructType struct ? struct.fields().stream() : Stream.empty());
  }

  /**
   * Rewrites the fields at every depth, each before its children. Those of a user-defined type
   * belong to its class, and stay as they are.
   */
  public static StructType mapFields(StructType struct, UnaryOperator<StructField> change) {
    List<StructField> fields = new ArrayList<>();
    for (StructField field : struct.fields()) {
      StructField changed = field.inUserType() ? field : change.apply(field);
      fields.add(changed.withType(mapInside(changed.type(), change)));
    }
    return new StructType(fields);
  }

  private static DataType mapInside(DataType type, UnaryOperator<StructField> change) {
    if (type instanceof StructType struct) {
      return mapFields(struct, change);
    } else if (type instanceof ArrayType array) {
      return new ArrayType(mapInside(array.elementType(), change), array.containsNull());
    } else if (type instanceof MapType map) {
      return new MapType(
          mapInside(map.keyType(), change),
          mapInside(map.valueType(), change),
          map.valueContainsNull());
    }
    return type;
  }

  /** Tells whether values of a type are single values, as keys and partition values must be. */
  public static boolean isScalar(DataType type) {
    return type instanceof DecimalType
        || (type instanceof PrimitiveType
            && type != PrimitiveType.VARIANT
            && type != PrimitiveType.VOID);
  }
}
