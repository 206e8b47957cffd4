package dev.flinkdelta.table.internal.dialect;

import static java.util.Map.entry;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Spark's functions that Flink has under another name or in another form.
 *
 * @param isDefined tells whether the session has a function of a name, which then keeps it
 * @param dateDiff gives the name of a {@link DateDiffFunction}; null where the text is stored
 */
record SparkFunctions(
    KnownColumns columns, Predicate<String> isDefined, @Nullable Supplier<String> dateDiff) {
  /** Keyed by the name and the number of arguments. */
  private static final Map<String, String> FORMS =
      Map.ofEntries(
          entry("DATE_ADD/2", "TIMESTAMPADD(DAY, %2$s, CAST(%1$s AS DATE))"),
          entry("DATEADD/2", "TIMESTAMPADD(DAY, %2$s, CAST(%1$s AS DATE))"),
          entry("DATE_SUB/2", "TIMESTAMPADD(DAY, -(%2$s), CAST(%1$s AS DATE))"),
          entry("ADD_MONTHS/2", "TIMESTAMPADD(MONTH, %2$s, CAST(%1$s AS DATE))"),
          entry("DATE_ADD/3", "TIMESTAMPADD(%s, %s, %s)"),
          entry("DATEADD/3", "TIMESTAMPADD(%s, %s, %s)"),
          entry("DATEDIFF/3", "TIMESTAMPDIFF(%s, %s, %s)"),
          entry("DAY/1", "DAYOFMONTH(%s)"),
          entry("WEEKOFYEAR/1", "WEEK(%s)"),
          entry("NVL/2", "COALESCE(%s, %s)"),
          entry("ISNULL/1", "((%s) IS NULL)"),
          entry("ISNOTNULL/1", "((%s) IS NOT NULL)"),
          entry("ISNAN/1", "((CAST(%s AS STRING) = 'NaN') IS TRUE)"),
          entry("LENGTH/1", "CHAR_LENGTH(%s)"),
          entry("LEN/1", "CHAR_LENGTH(%s)"),
          entry("LCASE/1", "LOWER(%s)"),
          entry("UCASE/1", "UPPER(%s)"),
          entry("CONTAINS/2", "(POSITION(%2$s IN %1$s) > 0)"),
          entry("REGEXP_LIKE/2", "REGEXP(%s, %s)"),
          entry("DATE/1", "CAST(%s AS DATE)"),
          entry("STRING/1", "CAST(%s AS STRING)"),
          entry("INT/1", "CAST(%s AS INT)"),
          entry("BIGINT/1", "CAST(%s AS BIGINT)"),
          entry("FLOAT/1", "CAST(%s AS FLOAT)"),
          entry("DOUBLE/1", "CAST(%s AS DOUBLE)"));

  private static final Map<String, String> UNITS =
      Map.of("YYYY", "YEAR", "YY", "YEAR", "MM", "MONTH", "MON", "MONTH", "DD", "DAY");

  /** Returns Flink's form of a call, if it differs. */
  Optional<String> respell(Piece name, Piece brackets) {
    List<List<Piece>> arguments = brackets.items();
    Object[] texts = arguments.stream().map(Piece::join).toArray();
    String key = name.word() + "/" + arguments.size();
    String form =
        switch (key) {
          case "CURRENT_DATE/0", "CURRENT_TIMESTAMP/0", "LOCALTIMESTAMP/0" -> name.word();
          case "TO_DATE/1" -> family(arguments.get(0)).isTime() ? "CAST(%s AS DATE)" : null;
          case "DATE_FORMAT/2" ->
              family(arguments.get(0)) == Family.DATE
                  ? "DATE_FORMAT(CAST(%s AS TIMESTAMP(0)), %s)"
                  : null;
          case "DATEDIFF/2", "DATE_DIFF/2" -> isDefined.test(name.word()) ? null : daysBetween();
          case "DATE_TRUNC/2" ->
              floor(name, "FLOOR(CAST(%2$s AS TIMESTAMP(6)) TO ", arguments.get(0));
          case "TRUNC/2" -> floor(name, "FLOOR(CAST(%1$s AS DATE) TO ", arguments.get(1));
          default -> FORMS.containsKey(key) && !isDefined.test(name.word()) ? FORMS.get(key) : null;
        };
    return Optional.ofNullable(form).map(found -> found.formatted(texts));
  }

  private String daysBetween() {
    return dateDiff == null
        ? "TIMESTAMPDIFF(DAY, CAST(%2$s AS DATE), CAST(%1$s AS DATE))"
        : dateDiff.get() + "(CAST(%1$s AS DATE), CAST(%2$s AS DATE))";
  }

  /** Flink's weeks start on another day than Spark's, so those are left to fail. */
  private @Nullable String floor(Piece name, String opening, List<Piece> unit) {
    String typed = Operands.string(unit).orElse("").toUpperCase(Locale.ROOT);
    String flink = UNITS.getOrDefault(typed, typed);
    return flink.matches("YEAR|QUARTER|MONTH|DAY|HOUR|MINUTE|SECOND")
            && !isDefined.test(name.word())
        ? opening + flink + ")"
        : null;
  }

  private Family family(List<Piece> operand) {
    return Family.of(operand, columns);
  }
}
