package dev.flinkdelta.format.internal.read;

import static dev.flinkdelta.format.internal.read.VariantBytes.primitive;

import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.decode.Levels;
import dev.flinkdelta.format.internal.decode.ParquetField;
import dev.flinkdelta.format.internal.vector.Vector;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/**
 * Puts variants back together that a writer has split into typed columns. At every depth a value is
 * a pair: {@code typed_value} has what fits the writer's schema, and {@code value} the rest.
 */
final class ShreddedVariant implements FieldReader {
  static final String TYPED = "typed_value";

  private static final byte[] NULL = {0};

  /** Encodes a {@code typed_value} that is not NULL, together with the {@code value} beside it. */
  private interface Encoder {
    byte[] encode(Vector typed, int index, byte @Nullable [] rest, VariantBytes variant);
  }

  private record Typed(DataType type, Encoder encoder) {
    StructType pair() {
      return StructType.of(
          new StructField("value", PrimitiveType.BINARY, true), new StructField(TYPED, type, true));
    }

    /** Returns null for a field that its object does not have. */
    byte @Nullable [] encode(Vector pair, int index, VariantBytes variant) {
      byte[] rest = pair.child(0).isNull(index) ? null : pair.child(0).binary(index);
      return pair.child(1).isNull(index)
          ? rest
          : encoder.encode(pair.child(1), index, rest, variant);
    }

    byte[] encodeOrNull(Vector pair, int index, VariantBytes variant) {
      byte[] bytes = encode(pair, index, variant);
      return bytes == null ? NULL : bytes;
    }
  }

  private final Typed root;
  private final ParquetField scope;
  private final int definition;
  private final FieldReader parts;

  /** Takes a way to read the variant's group as a struct. */
  ShreddedVariant(ParquetField group, ParquetField scope, Function<StructType, FieldReader> read) {
    this.root = typed(group);
    this.scope = scope;
    this.definition = group.definition();
    this.parts =
        read.apply(root.pair().add(new StructField("metadata", PrimitiveType.BINARY, true)));
  }

  @Override
  public Vector read(int firstRow, int rows) throws IOException {
    Vector stored = parts.read(firstRow, rows);
    Vector metadata = stored.child(2);
    int count = levels().slots(scope);
    Vector values = new Vector(Vector.Shape.BYTES, count);
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    byte[] lastMetadata = {};
    VariantBytes variant = null;
    for (int i = 0; i < count; i++) {
      if (!stored.isNull(i)) {
        byte[] names = metadata.binary(i);
        if (variant == null || !Arrays.equals(names, lastMetadata)) {
          lastMetadata = names;
          variant = new VariantBytes(names);
        }
        byte[] value = root.encodeOrNull(stored, i, variant);
        values.longs()[i] = Vector.slice(all.size(), value.length);
        all.writeBytes(value);
      }
    }
    values.assign(Vector.buffer(all.toByteArray()), 0, count);
    return Vector.nested(levels().nulls(scope, definition), new int[0], values, metadata);
  }

  @Override
  public Levels levels() {
    return parts.levels();
  }

  private static Typed typed(ParquetField pair) {
    ParquetField typed = pair.child(TYPED);
    if (typed == null) {
      return new Typed(PrimitiveType.VOID, (vector, index, rest, variant) -> NULL);
    } else if (typed.isLeaf()) {
      return scalar(typed);
    }
    ParquetField first = typed.children().get(0);
    return first.isRepeated() ? array(typed(first.children().get(0))) : object(typed.children());
  }

  private static Typed array(Typed element) {
    return new Typed(
        new ArrayType(element.pair(), true),
        (lists, index, rest, variant) -> {
          List<byte[]> elements = new ArrayList<>();
          for (int i = lists.ints()[index]; i < lists.ints()[index + 1]; i++) {
            elements.add(element.encodeOrNull(lists.child(0), i, variant));
          }
          return VariantBytes.array(elements);
        });
  }

  private static Typed object(List<ParquetField> members) {
    List<Typed> types = members.stream().map(ShreddedVariant::typed).toList();
    List<StructField> pairs = new ArrayList<>();
    for (int i = 0; i < types.size(); i++) {
      pairs.add(new StructField(members.get(i).name(), types.get(i).pair(), true));
    }
    return new Typed(
        new StructType(pairs),
        (objects, index, rest, variant) -> {
          SortedMap<String, byte[]> fields =
              rest == null ? new TreeMap<>() : variant.fieldsOf(rest);
          for (int i = 0; i < types.size(); i++) {
            byte[] value = types.get(i).encode(objects.child(i), index, variant);
            fields.compute(members.get(i).name(), (name, unshredded) -> value);
          }
          return variant.object(fields);
        });
  }

  /** The numbers are the ids of the variant encoding's primitive types. */
  private static Typed scalar(ParquetField column) {
    SchemaElement element = column.element();
    LogicalType logical = element.isSetLogicalType() ? element.getLogicalType() : new LogicalType();
    ConvertedType converted = element.getConverted_type();
    StoredType stored = StoredType.of(column);
    if (stored.kind() == StoredType.Kind.DECIMAL) {
      return decimal(element.getPrecision(), stored.scale());
    } else if (stored.kind() == StoredType.Kind.DATE) {
      return number(PrimitiveType.DATE, 11, 4);
    } else if (!stored.isInteger()) {
      return number(PrimitiveType.TIMESTAMP_NTZ, stored.instant() ? 12 : 13, 8);
    }
    return switch (column.physicalType()) {
      case BOOLEAN ->
          new Typed(
              PrimitiveType.BOOLEAN,
              (vector, i, rest, variant) -> primitive(vector.ints()[i] != 0 ? 1 : 2, 0, out -> {}));
      case INT32 ->
          converted == ConvertedType.INT_8
              ? number(PrimitiveType.INTEGER, 3, 1)
              : converted == ConvertedType.INT_16
                  ? number(PrimitiveType.INTEGER, 4, 2)
                  : number(PrimitiveType.INTEGER, 5, 4);
      case INT64 -> number(PrimitiveType.LONG, logical.isSetTIME() ? 17 : 6, 8);
      case INT96 -> number(PrimitiveType.TIMESTAMP_NTZ, 12, 8);
      case DOUBLE -> number(PrimitiveType.DOUBLE, 7, 8);
      case FLOAT -> number(PrimitiveType.FLOAT, 14, 4);
      case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY ->
          bytes(logical.isSetUUID(), logical.isSetSTRING() || converted == ConvertedType.UTF8);
    };
  }

  private static Typed number(DataType type, int id, int width) {
    return new Typed(
        type,
        (vector, index, rest, variant) -> {
          long bits =
              vector.shape() == Vector.Shape.INTS ? vector.ints()[index] : vector.longs()[index];
          return Arrays.copyOf(primitive(id, Long.BYTES, out -> out.putLong(bits)), 1 + width);
        });
  }

  private static Typed decimal(int precision, int scale) {
    int form = precision <= 9 ? 0 : precision <= 18 ? 1 : 2;
    return new Typed(
        new DecimalType(DecimalType.MAX_PRECISION, scale),
        (vector, index, rest, variant) -> {
          BigInteger unscaled = vector.bigDecimal(index).unscaledValue();
          return primitive(
              8 + form,
              1 + (4 << form),
              out -> {
                out.put((byte) scale);
                for (int shift = 0; out.hasRemaining(); shift += 8) {
                  out.put(unscaled.shiftRight(shift).byteValue());
                }
              });
        });
  }

  private static Typed bytes(boolean uuid, boolean text) {
    return new Typed(
        PrimitiveType.BINARY,
        (vector, index, rest, variant) -> {
          byte[] bytes = vector.binary(index);
          return uuid
              ? primitive(20, bytes.length, out -> out.put(bytes))
              : primitive(
                  text ? 16 : 15, 4 + bytes.length, out -> out.putInt(bytes.length).put(bytes));
        });
  }
}
