package dev.flinkdelta.table.internal.dialect;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.types.Timestamps;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.InputGroup;
import org.apache.flink.table.functions.ScalarFunction;
import org.jspecify.annotations.Nullable;

/** A long IN list of constants, as a look-up in a set. It compares them without narrowing any. */
public final class InListFunction extends ScalarFunction {
  private static final long serialVersionUID = 1L;

  private final String[] constants;
  private final boolean hasNull;
  private final ZoneId zone;
  private transient @Nullable Set<Object> keys;

  InListFunction(List<String> constants, boolean hasNull, ZoneId zone) {
    this.constants = constants.toArray(String[]::new);
    this.hasNull = hasNull;
    this.zone = zone;
  }

  public @Nullable Boolean eval(@DataTypeHint(inputGroup = InputGroup.ANY) @Nullable Object value) {
    if (value == null) {
      return null;
    }
    if (keys == null) {
      keys =
          valuesLike(value.getClass()).stream()
              .map(InListFunction::key)
              .collect(Collectors.toSet());
    }
    if (keys.contains(key(value))) {
      return true;
    }
    return hasNull ? null : false;
  }

  /** Returns the constants as they compare with values of one of Flink's conversion classes. */
  public List<Object> valuesLike(Class<?> type) {
    return Stream.of(constants).map(text -> parse(text, type)).toList();
  }

  private Object parse(String text, Class<?> type) {
    try {
      if (type == String.class) {
        return text;
      } else if (type == Float.class || type == Double.class) {
        return Double.valueOf(text);
      } else if (Number.class.isAssignableFrom(type)) {
        return new BigDecimal(text.strip());
      } else if (type == LocalDate.class) {
        return LocalDate.ofEpochDay(Timestamps.parseDate(text));
      } else if (type == LocalDateTime.class) {
        return LocalDateTime.ofInstant(Timestamps.parse(text, ZoneOffset.UTC), ZoneOffset.UTC);
      } else if (type == Instant.class) {
        return Timestamps.parse(text, zone);
      }
    } catch (NumberFormatException | DateTimeException e) {
      throw new DeltaException(
          "The IN list holds '" + text + "', which is not of the type of what it is compared with.",
          e);
    }
    throw new DeltaException(
        "A long IN list takes only numbers, text, dates and timestamps. Join with a table instead.");
  }

  private static Object key(Object value) {
    if (value instanceof Float || value instanceof Double) {
      // Adding zero turns -0.0 into 0.0.
      return ((Number) value).doubleValue() + 0.0;
    }
    return value instanceof Number ? new BigDecimal(value.toString()).stripTrailingZeros() : value;
  }
}
