package dev.flinkdelta.sink.internal.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.rows.internal.options.MirrorOptions;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/**
 * Respells the values of a record without a schema as plain JSON. Only the table's types tell that
 * a number is a date, or that a string is a decimal's bytes.
 *
 * @param decimals null unless the user has said how decimals are spelled
 */
public record BareValues(MirrorOptions.@Nullable Decimals decimals) {
  private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?");
  private static final Pattern ALSO_BASE64 = Pattern.compile("(\\d{4})+");

  /**
   * Timestamps are milliseconds or microseconds, by their precision in the database. As
   * milliseconds this is the year 2286, and as microseconds it is April 1970.
   */
  private static final long MILLIS_UP_TO = 10_000_000_000_000L;

  /** The year 9999 in milliseconds, which many tables use for "never". */
  private static final long NEVER_FROM = 253_370_764_800_000L;

  private static final long NEVER_TO = 253_402_300_800_000L;

  /** The first days of the years 1 and 1000 in milliseconds, which stand for "always". */
  private static final Set<Long> EARLIEST = Set.of(-62_135_596_800_000L, -30_610_224_000_000L);

  private static final long NANOS_FROM = NEVER_TO * 1000;

  /** Returns a copy of a row for a table with these columns. */
  public ObjectNode respell(JsonNode row, StructType table) {
    ObjectNode plain = Json.object();
    row.forEachEntry(
        (name, value) -> {
          int index = table.indexOf(name);
          try {
            plain.set(name, respell(name, value, index < 0 ? null : table.field(index).type()));
          } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
            // The value stays as it is, and is reported if its column cannot hold it.
            plain.set(name, value);
          }
        });
    return plain;
  }

  private JsonNode respell(String name, JsonNode value, @Nullable DataType type) {
    if (value.isObject()
        && value.size() == 2
        && value.path("scale").isInt()
        && value.path("value").isTextual()) {
      return TextNode.valueOf(DebeziumValues.plainText(DebeziumValues.variableScale(value)));
    } else if (value.isArray() && type instanceof ArrayType array) {
      ArrayNode elements = Json.MAPPER.createArrayNode();
      value.forEach(element -> elements.add(respell(name, element, array.elementType())));
      return elements;
    } else if (value.isTextual() && type instanceof DecimalType decimal) {
      return isBase64(name, value.textValue(), decimal)
          ? TextNode.valueOf(
              DebeziumValues.decimal(value.textValue(), decimal.scale()).toPlainString())
          : value;
    } else if (!value.isIntegralNumber() || !value.canConvertToLong()) {
      return value;
    }
    long number = value.longValue();
    if (type == PrimitiveType.DATE) {
      return TextNode.valueOf(LocalDate.ofEpochDay(number).toString());
    } else if (type == PrimitiveType.TIMESTAMP_NTZ) {
      return TextNode.valueOf(timestamp(number).toLocalDateTime().toString());
    } else if (type == PrimitiveType.TIMESTAMP) {
      return TextNode.valueOf(timestamp(number).toInstant().toString());
    }
    return type == PrimitiveType.BOOLEAN && (number == 0 || number == 1)
        ? BooleanNode.valueOf(number == 1)
        : value;
  }

  private boolean isBase64(String name, String text, DecimalType type) {
    if (decimals == MirrorOptions.Decimals.STRING
        || text.length() % 4 != 0
        || text.endsWith("INFINITY")) {
      return false;
    } else if (!ALSO_BASE64.matcher(text).matches()) {
      return !NUMBER.matcher(text).matches();
    } else if (decimals == null && type.scale() == 0) {
      throw new BadRowException(
          "`%s` is \"%.40s\", which may be a number or its bytes in Base64. Set '%s'"
              .formatted(name, text, MirrorOptions.DEBEZIUM_DECIMALS.key()));
    }
    // As a string, a decimal with a scale has a point.
    return true;
  }

  private static TimestampData timestamp(long number) {
    long size = Math.abs(number);
    if (size <= MILLIS_UP_TO
        || EARLIEST.contains(number)
        || (number >= NEVER_FROM && number < NEVER_TO)) {
      return DebeziumValues.timestamp(number * 1000);
    }
    boolean nanos = size >= NANOS_FROM && !DebeziumValues.isInfinite(number);
    return DebeziumValues.timestamp(nanos ? Math.floorDiv(number, 1000) : number);
  }
}
