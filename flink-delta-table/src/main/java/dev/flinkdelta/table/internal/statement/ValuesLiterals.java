package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.core.internal.types.Timestamps;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.time.DateTimeException;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * Gives the literals in INSERT … VALUES the type of their column, where Spark does so and Flink
 * wants a CAST: a bare NULL, a date or time in quotes, a FLOAT, and a small integer that fits.
 */
final class ValuesLiterals {
  private ValuesLiterals() {}

  /** Takes the query of an INSERT, and the columns that it fills. */
  static String rewrite(String text, List<Column> columns) {
    Tokens sql = Tokens.of(text);
    if (!sql.accept("VALUES")) {
      return text;
    }
    StringBuilder out = new StringBuilder();
    int copied = 0;
    for (boolean more = sql.sees("("); more; more = sql.accept(",") && sql.sees("(")) {
      List<Tokens> values = sql.parenthesized().commaSeparated();
      for (int i = 0; i < values.size() && values.size() == columns.size(); i++) {
        Tokens value = values.get(i);
        LogicalType type = columns.get(i).getDataType().getLogicalType().copy(true);
        int start = value.peek().start();
        if (needsCast(value.fork(), type)) {
          String literal = value.rest();
          out.append(text, copied, start);
          out.append("CAST(" + literal + " AS " + type.asSerializableString() + ")");
          copied = start + literal.length();
        }
      }
    }
    return out.append(text, copied, text.length()).toString();
  }

  private static boolean needsCast(Tokens value, LogicalType type) {
    boolean negative = value.accept("-");
    Token literal = value.next();
    if (!value.atEnd()) {
      return false;
    } else if (literal.kind() == Token.Kind.NUMBER && type.is(LogicalTypeRoot.FLOAT)) {
      return true;
    } else if (literal.kind() == Token.Kind.NUMBER && literal.value().matches("[0-9]{1,5}")) {
      int number = Integer.parseInt(literal.value()) * (negative ? -1 : 1);
      return (type.is(LogicalTypeRoot.TINYINT) && number == (byte) number)
          || (type.is(LogicalTypeRoot.SMALLINT) && number == (short) number);
    }
    boolean isTime = type.is(LogicalTypeRoot.DATE) || type.is(LogicalTypeFamily.TIMESTAMP);
    return !negative
        && (literal.is("NULL")
            || (isTime
                && literal.kind() == Token.Kind.STRING
                && isPlainTime(literal.value(), type)));
  }

  /** Flink's cast drops or misreads what it does not know, such as an offset. */
  private static boolean isPlainTime(String text, LogicalType type) {
    String time = type.is(LogicalTypeRoot.DATE) ? "" : "( \\d\\d:\\d\\d:\\d\\d(\\.\\d{1,6})?)?";
    if (!text.matches("\\d{4}-\\d\\d-\\d\\d" + time)) {
      return false;
    }
    try {
      Timestamps.parse(text, ZoneOffset.UTC);
      return true;
    } catch (DateTimeException noSuchDay) {
      return false;
    }
  }
}
