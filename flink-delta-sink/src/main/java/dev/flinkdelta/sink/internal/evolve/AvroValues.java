package dev.flinkdelta.sink.internal.evolve;

import static dev.flinkdelta.core.internal.types.Timestamps.MICROS_PER_DAY;

import dev.flinkdelta.core.internal.schema.TypeWidening;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Timestamps;
import dev.flinkdelta.format.internal.types.FlinkValues;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.GenericRecord;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.jspecify.annotations.Nullable;

/** Converts Avro values, raw or as generated classes hold them, to a table's types in Flink. */
final class AvroValues {

  private AvroValues() {}

  private record Copy(int from, int to, UnaryOperator<Object> convert) {}

  static Function<GenericRecord, RowData> rows(
      List<Schema.Field> fields, StructType struct, @Nullable Object[] absent, String prefix) {
    List<Copy> copies = new ArrayList<>();
    for (Schema.Field field : fields) {
      String path = prefix + field.name();
      if (AvroTypes.withoutNull(field.schema(), path).getType() == Schema.Type.NULL) {
        continue;
      }
      int index = struct.indexOf(field.name());
      if (index < 0) {
        throw new BadRowException("the table has no column `" + path + "`");
      } else if (copies.stream().anyMatch(copy -> copy.to() == index)) {
        throw new BadRowException("two fields differ only in case: `" + path + "`");
      }
      copies.add(
          new Copy(field.pos(), index, of(field.schema(), struct.field(index).type(), path)));
    }
    return value -> {
      GenericRowData row = GenericRowData.of(absent);
      for (Copy copy : copies) {
        row.setField(copy.to(), orNull(copy.convert(), value.get(copy.from())));
      }
      return row;
    };
  }

  private static UnaryOperator<Object> of(Schema nullable, DataType type, String path) {
    Schema schema = AvroTypes.withoutNull(nullable, path);
    Schema.Type kind = schema.getType();
    if (kind == Schema.Type.RECORD && type instanceof StructType struct) {
      var rows = rows(schema.getFields(), struct, new Object[struct.size()], path + ".");
      return value -> rows.apply((GenericRecord) value);
    } else if (kind == Schema.Type.ARRAY && type instanceof ArrayType array) {
      var element = of(schema.getElementType(), array.elementType(), path + ".element");
      return value ->
          new GenericArrayData(
              ((Collection<?>) value).stream().map(item -> orNull(element, item)).toArray());
    } else if (kind == Schema.Type.MAP
        && type instanceof MapType map
        && map.keyType() == PrimitiveType.STRING) {
      var values = of(schema.getValueType(), map.valueType(), path + ".value");
      return value -> map((Map<?, ?>) value, values);
    } else if (kind == Schema.Type.RECORD || kind == Schema.Type.ARRAY || kind == Schema.Type.MAP) {
      throw misfit(path, "an Avro " + kind.getName(), type);
    }
    DataType given = AvroTypes.scalar(schema, path);
    if (!given.equals(type) && !TypeWidening.isWidening(given, type)) {
      throw misfit(path, given.toString(), type);
    }
    if (type instanceof DecimalType decimal) {
      int scale = given instanceof DecimalType source ? source.scale() : 0;
      return value -> decimal(value, scale, decimal, path);
    }
    long unit = microsPerUnit(AvroTypes.logicalName(schema));
    return switch ((PrimitiveType) type) {
      case BOOLEAN -> Boolean.class::cast;
      case INTEGER -> value -> Math.toIntExact(whole(value, unit));
      case LONG -> value -> whole(value, unit);
      case FLOAT -> value -> ((Number) value).floatValue();
      case DOUBLE -> value -> ((Number) value).doubleValue();
      case STRING -> value -> StringData.fromString(value.toString());
      case DATE -> value -> Math.toIntExact(whole(value, unit));
      case TIMESTAMP, TIMESTAMP_NTZ -> value -> FlinkValues.fromMicros(micros(value, unit));
      default -> AvroValues::bytes;
    };
  }

  private static GenericMapData map(Map<?, ?> map, UnaryOperator<Object> values) {
    Map<StringData, @Nullable Object> entries = new LinkedHashMap<>();
    map.forEach((k, v) -> entries.put(StringData.fromString(k.toString()), orNull(values, v)));
    return new GenericMapData(entries);
  }

  private static long microsPerUnit(String logicalType) {
    if (logicalType.equals("date")) {
      return MICROS_PER_DAY;
    }
    return logicalType.endsWith("-millis") ? 1000 : 1;
  }

  private static long whole(Object value, long unit) {
    if (value instanceof LocalDate date) {
      return date.toEpochDay();
    }
    return value instanceof LocalTime time
        ? time.toNanoOfDay() / 1000 / unit
        : ((Number) value).longValue();
  }

  private static long micros(Object value, long unit) {
    if (value instanceof Instant instant) {
      return Timestamps.micros(instant);
    }
    return value instanceof LocalDateTime time
        ? Timestamps.micros(time.toInstant(ZoneOffset.UTC))
        : Math.multiplyExact(whole(value, unit), unit);
  }

  private static DecimalData decimal(Object value, int scale, DecimalType type, String path) {
    BigDecimal number;
    if (value instanceof BigDecimal given) {
      number = given;
    } else if (value instanceof Number whole) {
      number = BigDecimal.valueOf(whole.longValue());
    } else {
      byte[] bytes = bytes(value);
      number = bytes.length == 0 ? BigDecimal.ZERO : new BigDecimal(new BigInteger(bytes), scale);
    }
    DecimalData decimal = JsonValues.decimal(number, type);
    if (decimal == null) {
      throw misfit(path, number.toString(), type);
    }
    return decimal;
  }

  private static byte[] bytes(Object value) {
    if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return bytes;
    }
    return value instanceof GenericFixed fixed ? fixed.bytes() : (byte[]) value;
  }

  private static @Nullable Object orNull(UnaryOperator<Object> convert, @Nullable Object value) {
    return value == null ? null : convert.apply(value);
  }

  private static BadRowException misfit(String path, String given, DataType type) {
    return new BadRowException(
        "`" + path + "` is " + given + " in the record but " + type + " in the table");
  }
}
