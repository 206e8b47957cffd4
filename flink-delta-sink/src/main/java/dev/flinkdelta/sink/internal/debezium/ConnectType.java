package dev.flinkdelta.sink.internal.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.Timestamps;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.sink.internal.evolve.JsonValues;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.LongUnaryOperator;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/**
 * One of Kafka Connect's types, as a Delta type and the way to read its values.
 *
 * @param reader is never given JSON's null, and returns null for a value that is not of the type
 */
record ConnectType(String path, DataType type, Function<JsonNode, @Nullable Object> reader) {
  /** The type of PostgreSQL's NUMERIC without a precision. */
  private static final DecimalType UNSIZED = new DecimalType(DecimalType.MAX_PRECISION, 18);

  private static final String TIME = "io.debezium.time.";
  private static final String CONNECT = "org.apache.kafka.connect.data.";
  private static final int MAX_DEPTH = 64;
  private static final int MAX_SCALE = 16_383;

  static ConnectType of(JsonNode schema, String path, int depth) {
    if (depth > MAX_DEPTH) {
      throw new BadRowException("its schema nests deeper than " + MAX_DEPTH + " levels");
    }
    return switch (schema.path("name").asText()) {
      case CONNECT + "Decimal" -> decimal(schema.path("parameters"), path);
      case "io.debezium.data.VariableScaleDecimal" ->
          new ConnectType(path, UNSIZED, value -> unsized(value, path));
      case TIME + "Date", CONNECT + "Date" -> whole(path, PrimitiveType.DATE, Math::toIntExact);
      case TIME + "Time", CONNECT + "Time" -> time(path, 1_000_000);
      case TIME + "MicroTime" -> time(path, 1000);
      case TIME + "NanoTime" -> time(path, 1);
      case TIME + "Timestamp", CONNECT + "Timestamp" ->
          timestamp(path, DebeziumValues::microsOfMillis);
      case TIME + "MicroTimestamp" -> timestamp(path, micros -> micros);
      case TIME + "NanoTimestamp" -> timestamp(path, nanos -> Math.floorDiv(nanos, 1000));
      case TIME + "ZonedTimestamp" -> text(path, PrimitiveType.TIMESTAMP, ConnectType::instant);
      default -> plain(schema, path, depth);
    };
  }

  @Nullable Object read(JsonNode value) {
    if (value.isNull() || value.isMissingNode()) {
      return null;
    }
    Object read;
    try {
      read = reader.apply(value);
    } catch (ArithmeticException | IllegalArgumentException | DateTimeException e) {
      read = null;
    }
    if (read == null) {
      throw new BadRowException(
          "`%s` is %s by the record's schema, which cannot hold %.40s"
              .formatted(path, type, value));
    }
    return read;
  }

  private static ConnectType plain(JsonNode schema, String path, int depth) {
    return switch (schema.path("type").asText()) {
      case "boolean" ->
          new ConnectType(path, PrimitiveType.BOOLEAN, v -> v.isBoolean() ? v.asBoolean() : null);
      case "int8" -> whole(path, PrimitiveType.BYTE, n -> n == (byte) n ? (byte) n : null);
      case "int16" -> whole(path, PrimitiveType.SHORT, n -> n == (short) n ? (short) n : null);
      case "int32" -> whole(path, PrimitiveType.INTEGER, Math::toIntExact);
      case "int64" -> whole(path, PrimitiveType.LONG, Long::valueOf);
      case "float", "float32" ->
          new ConnectType(
              path,
              PrimitiveType.FLOAT,
              v -> v.isNumber() ? v.floatValue() : Float.parseFloat(v.asText()));
      case "double", "float64" ->
          new ConnectType(
              path,
              PrimitiveType.DOUBLE,
              v -> v.isNumber() ? v.doubleValue() : Double.parseDouble(v.asText()));
      case "string" -> text(path, PrimitiveType.STRING, StringData::fromString);
      case "bytes" -> text(path, PrimitiveType.BINARY, Base64.getDecoder()::decode);
      case "array" -> array(path, of(schema.path("items"), path + ".element", depth + 1));
      case "map" ->
          map(
              path,
              of(schema.path("keys"), path + ".key", depth + 1),
              of(schema.path("values"), path + ".value", depth + 1));
      case "struct" -> {
        ConnectStruct struct = ConnectStruct.of(schema, path + ".", depth + 1);
        yield new ConnectType(path, struct.type(), v -> v.isObject() ? struct.read(v, null) : null);
      }
      default ->
          throw new BadRowException(
              "`%s` has the unknown type %.40s".formatted(path, schema.path("type")));
    };
  }

  private static ConnectType whole(
      String path, DataType type, LongFunction<@Nullable Object> convert) {
    return new ConnectType(
        path,
        type,
        v -> v.isIntegralNumber() && v.canConvertToLong() ? convert.apply(v.longValue()) : null);
  }

  private static ConnectType text(
      String path, DataType type, Function<String, @Nullable Object> convert) {
    return new ConnectType(path, type, v -> v.isTextual() ? convert.apply(v.textValue()) : null);
  }

  private static ConnectType timestamp(String path, LongUnaryOperator micros) {
    return whole(
        path, PrimitiveType.TIMESTAMP_NTZ, n -> DebeziumValues.timestamp(micros.applyAsLong(n)));
  }

  private static ConnectType time(String path, long nanosPerUnit) {
    return whole(
        path,
        PrimitiveType.STRING,
        n -> StringData.fromString(DebeziumValues.time(Math.multiplyExact(n, nanosPerUnit))));
  }

  private static TimestampData instant(String text) {
    return DebeziumValues.timestamp(Timestamps.micros(DebeziumValues.instant(text)));
  }

  /** A decimal past Delta's 38 digits is kept as its text. */
  private static ConnectType decimal(JsonNode parameters, String path) {
    int scale = parameters.path("scale").asInt();
    int digits = parameters.path("connect.decimal.precision").asInt(DecimalType.MAX_PRECISION);
    if (Math.abs(scale) > MAX_SCALE) {
      throw new BadRowException("`" + path + "` has the scale " + scale);
    }
    int precision = Math.max(digits, scale) - Math.min(0, scale);
    Function<JsonNode, BigDecimal> number =
        v -> v.isNumber() ? v.decimalValue() : DebeziumValues.decimal(v.asText(), scale);
    if (precision > DecimalType.MAX_PRECISION || precision < 1) {
      return new ConnectType(
          path,
          PrimitiveType.STRING,
          v -> StringData.fromString(DebeziumValues.plainText(number.apply(v))));
    }
    DecimalType type = new DecimalType(precision, Math.max(0, scale));
    return new ConnectType(path, type, v -> JsonValues.decimal(number.apply(v), type));
  }

  private static DecimalData unsized(JsonNode value, String path) {
    BigDecimal number = DebeziumValues.variableScale(value);
    DecimalData decimal = JsonValues.decimal(number, UNSIZED);
    if (decimal == null) {
      throw new BadRowException(
          "`%s` has no precision in the database, and %s cannot hold its value %.60s. With Debezium's 'decimal.handling.mode' = 'string', any value fits"
              .formatted(path, UNSIZED, number));
    }
    return decimal;
  }

  private static ConnectType array(String path, ConnectType element) {
    return new ConnectType(
        path,
        new ArrayType(element.type(), true),
        v ->
            v.isArray()
                ? new GenericArrayData(v.valueStream().map(element::read).toArray())
                : null);
  }

  /** Connect writes a map with strings for keys as an object, and any other as pairs. */
  private static ConnectType map(String path, ConnectType keys, ConnectType values) {
    return new ConnectType(
        path,
        new MapType(keys.type(), values.type(), true),
        v -> {
          Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
          if (v.isObject()) {
            v.forEachEntry((k, e) -> entries.put(keys.read(TextNode.valueOf(k)), values.read(e)));
          } else {
            v.forEach(pair -> entries.put(keys.read(pair.path(0)), values.read(pair.path(1))));
          }
          return v.isContainerNode() && !entries.containsKey(null)
              ? new GenericMapData(entries)
              : null;
        });
  }
}
