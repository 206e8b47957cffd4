package dev.flinkdelta.table.internal.copy;

import com.fasterxml.jackson.databind.node.DecimalNode;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.Types;
import dev.flinkdelta.core.internal.types.Values;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.types.FlinkValues;
import dev.flinkdelta.sink.internal.evolve.JsonValues;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.MathContext;
import java.text.DecimalFormatSymbols;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** Reads single values from text. It refuses any that its type would not hold in full. */
final class TextValues implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Pattern NUMBER =
      Pattern.compile("[+-]?(\\d{1,400}(\\.\\d{0,400})?|\\.\\d{1,400})([eE][+-]?\\d{1,3})?");
  private static final Pattern WHOLE_NUMBER = Pattern.compile("[+-]?\\d{1,400}");
  private static final BigDecimal LAST_EXACT_DOUBLE = BigDecimal.valueOf(1L << 53);
  private static final int DIGITS_OF_ANY_DOUBLE = 15;
  private static final Pattern NOT_FINITE = Pattern.compile("(?i)nan|[+-]?inf(inity)?");
  private static final Set<String> TRUE = Set.of("true", "t", "yes", "y", "1");
  private static final Set<String> FALSE = Set.of("false", "f", "no", "n", "0");

  static final String LOST_DIGITS_ADVICE =
      "It would lose its last digits. Give the table this column as DECIMAL or STRING, or write the number with a decimal point to have it rounded.";

  /** The types that a new column may get, in the order in which they are tried. */
  static final List<DataType> INFERRED =
      List.of(
          PrimitiveType.LONG,
          PrimitiveType.DOUBLE,
          PrimitiveType.BOOLEAN,
          PrimitiveType.DATE,
          PrimitiveType.TIMESTAMP_NTZ,
          PrimitiveType.TIMESTAMP);

  private final TimeFormats times;

  /** Matches a number as the given locale writes it, or is null if none was given. */
  private final @Nullable Pattern localNumber;

  private final char decimalMark;

  TextValues(CopyOptions options, ZoneId zone) {
    Optional<Locale> locale =
        options.parsed("a language tag such as de-DE", TextValues::locale, "locale");
    DecimalFormatSymbols symbols = DecimalFormatSymbols.getInstance(locale.orElse(Locale.US));
    char groupMark = symbols.getGroupingSeparator();
    String group =
        Character.isSpaceChar(groupMark) ? "\\h" : Pattern.quote(String.valueOf(groupMark));
    decimalMark = symbols.getDecimalSeparator();
    times = new TimeFormats(options, locale.orElse(Locale.US), zone);
    localNumber =
        locale.isEmpty()
            ? null
            : Pattern.compile(
                "[+-]?([1-9]\\d{0,2}(%s\\d{3}){1,20}|\\d*)(%s\\d*)?([eE][+-]?\\d+)?"
                    .formatted(group, Pattern.quote(String.valueOf(decimalMark))));
  }

  TimeFormats times() {
    return times;
  }

  /** Returns what gives the value of a text in Flink's form, or null if it has none. */
  Function<String, @Nullable Object> reader(DataType type) {
    LogicalType flinkType = FlinkTypes.toFlink(type, true);
    if (type == PrimitiveType.STRING || type == PrimitiveType.BINARY) {
      return text -> FlinkValues.toFlink(Values.parse(type, text, ZoneOffset.UTC), flinkType);
    } else if (TimeFormats.isTime(type)) {
      return text -> FlinkValues.toFlink(times.parse(type, text.strip()), flinkType);
    } else if (type == PrimitiveType.BOOLEAN) {
      return text -> flag(text.strip().toLowerCase(Locale.ROOT));
    }
    return Types.isScalar(type) ? text -> number(type, text.strip()) : text -> null;
  }

  /** Tells whether text is a whole number, such as a long id, of which a DOUBLE loses digits. */
  boolean isTooLongForDouble(String text) {
    String plain = plainNumber(text.strip());
    if (plain == null || !WHOLE_NUMBER.matcher(plain).matches()) {
      return false;
    }
    return new BigDecimal(plain).abs().compareTo(LAST_EXACT_DOUBLE) > 0;
  }

  /**
   * Tells whether text is a whole number whose digits a DOUBLE would not give back. Zeros at its
   * end do not count, since that is how many programs print a large DOUBLE.
   */
  static boolean losesDigitsAsDouble(@Nullable String plain) {
    if (plain == null
        || plain.length() <= DIGITS_OF_ANY_DOUBLE
        || !WHOLE_NUMBER.matcher(plain).matches()) {
      return false;
    }
    BigDecimal number = new BigDecimal(plain).stripTrailingZeros();
    double nearest = number.doubleValue();
    return Double.isInfinite(nearest)
        || new BigDecimal(nearest).round(new MathContext(number.precision())).compareTo(number)
            != 0;
  }

  /** Returns the cause and the remedy for text that a reader refused. */
  String refusal(String column, DataType type, String text) {
    String advice;
    if (TimeFormats.isTime(type)) {
      advice = times.advice(type, text);
    } else if (!Types.isScalar(type)) {
      advice = "Load such a column from JSON or Parquet.";
    } else if (type == PrimitiveType.DOUBLE && losesDigitsAsDouble(plainNumber(text.strip()))) {
      advice = LOST_DIGITS_ADVICE;
    } else if (type != PrimitiveType.BOOLEAN && plainNumber(text.strip()) != null) {
      advice = "Round it, or use a column with more digits.";
    } else if (type != PrimitiveType.BOOLEAN && text.matches("[-+\\d\\h.,'\u2019]*\\d\\h*")) {
      advice =
          "Say how the file writes numbers, such as FORMAT_OPTIONS ('locale' = 'de-DE') for 1.234,5 or 'en-US' for 1,234.5.";
    } else {
      advice =
          "Write it like %s, or name it in FORMAT_OPTIONS ('nullValue' = ...) if it stands for no value."
              .formatted(type == PrimitiveType.BOOLEAN ? "true or false" : "-1234");
    }
    return cannotHold(column, type, text, advice);
  }

  static String cannotHold(String column, DataType type, String text, String advice) {
    return "column `%s` is %s, which cannot hold '%s'. %s"
        .formatted(column, type, BadFileException.shown(text), advice);
  }

  private static @Nullable Boolean flag(String word) {
    return (TRUE.contains(word) || FALSE.contains(word)) ? TRUE.contains(word) : null;
  }

  private @Nullable Object number(DataType type, String text) {
    String plain = plainNumber(text);
    if (type == PrimitiveType.DOUBLE && losesDigitsAsDouble(plain)) {
      return null;
    } else if (type == PrimitiveType.FLOAT || type == PrimitiveType.DOUBLE) {
      return floating(type, text, plain);
    }
    return plain == null
        ? null
        : JsonValues.number(DecimalNode.valueOf(new BigDecimal(plain)), type);
  }

  private static @Nullable Object floating(DataType type, String text, @Nullable String plain) {
    String spelled = plain;
    if (plain == null) {
      if (!NOT_FINITE.matcher(text).matches()) {
        return null;
      }
      spelled =
          text.equalsIgnoreCase("nan") ? "NaN" : text.startsWith("-") ? "-Infinity" : "Infinity";
    }
    Number value = (Number) Values.parse(type, Objects.requireNonNull(spelled), ZoneOffset.UTC);
    return plain != null && Double.isInfinite(value.doubleValue()) ? null : value;
  }

  /** Returns a number as Java spells it, or null if the text is none. */
  private @Nullable String plainNumber(String text) {
    String plain = text;
    if (localNumber != null) {
      if (!localNumber.matcher(text).matches()) {
        return null;
      }
      StringBuilder kept = new StringBuilder();
      for (int i = 0; i < text.length(); i++) {
        char c = text.charAt(i);
        if (c == decimalMark) {
          kept.append('.');
        } else if (Character.isLetterOrDigit(c) || c == '+' || c == '-') {
          kept.append(c);
        }
      }
      plain = kept.toString();
    }
    return NUMBER.matcher(plain).matches() ? plain : null;
  }

  private static Locale locale(String tag) {
    Locale locale = new Locale.Builder().setLanguageTag(tag.strip().replace('_', '-')).build();
    if (!List.of(Locale.getISOLanguages()).contains(locale.getLanguage())) {
      throw new IllegalArgumentException("no such language");
    }
    return locale;
  }
}
