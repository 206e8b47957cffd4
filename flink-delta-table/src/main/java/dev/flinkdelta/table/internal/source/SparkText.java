package dev.flinkdelta.table.internal.source;

import static dev.flinkdelta.table.internal.source.SparkTypes.areAlike;
import static dev.flinkdelta.table.internal.source.SparkTypes.isText;
import static dev.flinkdelta.table.internal.source.SparkTypes.isZoned;
import static dev.flinkdelta.table.internal.source.SparkTypes.keepsMeaning;
import static dev.flinkdelta.table.internal.source.SparkTypes.literal;
import static dev.flinkdelta.table.internal.source.SparkTypes.typeName;

import dev.flinkdelta.core.internal.types.Timestamps;
import dev.flinkdelta.table.internal.dialect.DateDiffFunction;
import dev.flinkdelta.table.internal.sql.SqlText;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Period;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinition;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * Writes a Flink expression as Spark SQL, which we can evaluate while planning. It takes only calls
 * whose result is the same in both, wherever the Spark form does not fail.
 *
 * @param columns gives the name of a field that the text may read
 * @param now the time that the statement's clock functions give, if they give only one
 */
record SparkText(
    Function<FieldReferenceExpression, Optional<String>> columns,
    @Nullable Instant now,
    ZoneId zone) {
  private static final Map<String, String> OPERATORS =
      Map.of(
          "equals",
          "=",
          "notequals",
          "<>",
          "lessthan",
          "<",
          "lessthanorequal",
          "<=",
          "greaterthan",
          ">",
          "greaterthanorequal",
          ">=",
          "plus",
          "+",
          "minus",
          "-",
          "times",
          "*",
          "mod",
          "%");
  private static final Map<String, String> TESTS =
      Map.of(
          "isnull",
          "IS NULL",
          "isnotnull",
          "IS NOT NULL",
          "istrue",
          "IS TRUE",
          "isfalse",
          "IS FALSE",
          "isnottrue",
          "IS NOT TRUE",
          "isnotfalse",
          "IS NOT FALSE");
  private static final Map<String, String> FIELDS =
      Map.of(
          "YEAR",
          "year",
          "QUARTER",
          "quarter",
          "MONTH",
          "month",
          "WEEK",
          "weekofyear",
          "DAY",
          "day",
          "DOY",
          "dayofyear",
          "DOW",
          "dayofweek",
          "HOUR",
          "hour",
          "MINUTE",
          "minute");

  /** Deeper than this, the text would not compile. */
  private static final int MAX_DEPTH = 60;

  Optional<String> of(ResolvedExpression expression) {
    return of(expression, 0);
  }

  private Optional<String> of(ResolvedExpression expression, int depth) {
    if (typeName(type(expression)) == null || depth > MAX_DEPTH) {
      return Optional.empty();
    } else if (expression instanceof FieldReferenceExpression field) {
      return columns.apply(field).map(SqlText::name);
    } else if (expression instanceof ValueLiteralExpression) {
      return Optional.of(literal(value(expression), type(expression)));
    }
    if (!(expression instanceof CallExpression call)) {
      return Optional.empty();
    }
    String form =
        call.getFunctionDefinition() instanceof BuiltInFunctionDefinition builtIn
            ? form(builtIn.getName(), call)
            : call.getFunctionDefinition() instanceof DateDiffFunction
                ? "datediff(%1$s, %2$s)"
                : null;
    if (form == null) {
      return Optional.empty();
    }
    // Intervals, types and units have no text of their own, and are part of the form.
    Object[] texts = new Object[call.getResolvedChildren().size()];
    for (int i = 0; i < texts.length; i++) {
      if (form.contains("%" + (i + 1) + "$s")) {
        texts[i] = of(call.getResolvedChildren().get(i), depth + 1).orElse(null);
        if (texts[i] == null) {
          return Optional.empty();
        }
      }
    }
    return Optional.of("(" + form.formatted(texts) + ")");
  }

  private @Nullable String form(String builtIn, CallExpression call) {
    String name = builtIn.toLowerCase(Locale.ROOT).replace("_", "");
    List<ResolvedExpression> in = call.getResolvedChildren();
    if (in.isEmpty()) {
      return clock(name, type(call));
    }
    String all =
        IntStream.rangeClosed(1, in.size())
            .mapToObj(i -> "%" + i + "$s")
            .collect(Collectors.joining(", ", "(", ")"));
    LogicalType first = type(in.get(0));
    Object second = in.size() > 1 ? value(in.get(1)) : null;
    if (name.matches("plus|minus") && (second instanceof Duration || second instanceof Period)) {
      return shifted(first, type(call), second, name.equals("plus") ? 1 : -1);
    } else if (OPERATORS.containsKey(name) && in.size() == 2) {
      return areAlike(first, type(in.get(1)), !type(call).is(LogicalTypeRoot.BOOLEAN))
          ? "%1$s " + OPERATORS.getOrDefault(name, "").replace("%", "%%") + " %2$s"
          : null;
    }
    return switch (name) {
      case "and", "or" -> all.replace(",", " " + name);
      case "not" -> "NOT %1$s";
      case "cast" ->
          keepsMeaning(first, type(call)) ? "CAST(%1$s AS " + typeName(type(call)) + ")" : null;
      case "upper", "lower", "concat", "abs", "startswith", "endswith" -> name + all;
      case "ltrim", "rtrim" -> in.size() == 1 ? name + all : null;

      // Flink counts a character outside the basic plane twice, and a number's text has none.
      case "lpad", "rpad" ->
          isTextOfNumber(in.get(0)) && value(in.get(2)) instanceof String pad && pad.length() == 1
              ? name + all
              : null;
      case "regexpreplace" -> "regexp_replace" + all;
      case "minusprefix" -> first.is(LogicalTypeFamily.INTEGER_NUMERIC) ? "-%1$s" : null;
      // Spark divides as doubles, which is exact enough for an INT to be cut off rightly.
      case "divide" -> type(call).is(LogicalTypeRoot.INTEGER) ? "CAST(%1$s / %2$s AS INT)" : null;

      case "floor" -> in.size() == 2 ? floored(first, String.valueOf(second), type(call)) : null;
      case "coalesce", "ifnull" ->
          in.stream()
                  .allMatch(
                      e ->
                          (areAlike(type(e), first, false) && type(e).is(first.getTypeRoot()))
                              || (isText(type(e)) && isText(first)))
              ? "coalesce" + all
              : null;
      case "charlength" -> "length" + all;
      case "substring", "substr", "left", "right" ->
          in.stream().skip(1).allMatch(e -> value(e) instanceof Integer n && n > 0)
              ? name + all
              : null;
      case "replace" -> second instanceof String text && !text.isEmpty() ? name + all : null;
      case "like" ->
          in.size() == 2 && second instanceof String text && !text.contains("\\")
              ? name + all
              : null;
      case "regexp" -> name + all;
      case "todate" -> "to_date" + all;
      case "dateformat" ->
          // Spark moves a time that the session's clock skips.
          isZoned(first)
                  || (first.is(LogicalTypeFamily.TIMESTAMP)
                      && second instanceof String text
                      && !text.matches(".*[Hm].*"))
              ? "date_format" + all
              : null;
      case "extract" -> {
        String function = FIELDS.get(String.valueOf(value(in.get(0))));
        yield function == null || isZoned(type(in.get(1))) ? null : function + "(%2$s)";
      }
      default -> TESTS.containsKey(name) ? "%1$s " + TESTS.get(name) : null;
    };
  }

  private static boolean isTextOfNumber(ResolvedExpression text) {
    return text instanceof CallExpression cast
        && cast.getFunctionDefinition().equals(BuiltInFunctionDefinitions.CAST)
        && type(cast.getResolvedChildren().get(0)).is(LogicalTypeFamily.INTEGER_NUMERIC);
  }

  private static @Nullable String floored(LogicalType time, String unit, LogicalType result) {
    if (isZoned(time) || !unit.matches("YEAR|QUARTER|MONTH|DAY")) {
      return null;
    }
    String day = "CAST(%1$s AS DATE)";
    return "CAST("
        + (unit.equals("DAY") ? day : "trunc(" + day + ", '" + unit + "')")
        + " AS "
        + typeName(result)
        + ")";
  }

  private @Nullable String clock(String name, LogicalType type) {
    if (now == null) {
      return null;
    }
    return switch (name) {
      case "currentdate" -> literal(LocalDate.ofInstant(now, zone), type);
      case "now", "currenttimestamp" -> literal(now, type);
      case "localtimestamp" -> literal(LocalDateTime.ofInstant(now, zone), type);
      default -> null;
    };
  }

  /** Flink adds a day to an instant as 24 hours, and drops the hours that are added to a date. */
  private static @Nullable String shifted(
      LogicalType from, LogicalType to, Object interval, int sign) {
    if (!from.is(to.getTypeRoot())) {
      return null;
    } else if (interval instanceof Period period) {
      return isZoned(from) ? null : "%1$s + INTERVAL " + sign * period.toTotalMonths() + " MONTH";
    }
    long micros = sign * ((Duration) interval).toMillis() * 1000;
    if (isZoned(from)) {
      return "timestamp_micros(unix_micros(%1$s) + " + micros + "L)";
    }
    return from.is(LogicalTypeRoot.DATE) && micros % Timestamps.MICROS_PER_DAY != 0
        ? null
        : "%1$s + INTERVAL " + micros + " MICROSECOND";
  }

  static @Nullable Object value(ResolvedExpression expression) {
    return expression instanceof ValueLiteralExpression literal
        ? literal.getValueAs(Object.class).orElse(null)
        : null;
  }

  private static LogicalType type(ResolvedExpression expression) {
    return expression.getOutputDataType().getLogicalType();
  }
}
