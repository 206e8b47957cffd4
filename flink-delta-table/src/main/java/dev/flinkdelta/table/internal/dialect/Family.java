package dev.flinkdelta.table.internal.dialect;

import static dev.flinkdelta.table.internal.dialect.Piece.at;

import dev.flinkdelta.table.internal.sql.Token.Kind;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/** As much of an operand's type as decides how it must be compared. */
enum Family {
  NUMBER,
  TEXT,
  DATE,
  TIMESTAMP,
  TIMESTAMP_LTZ,
  UNKNOWN;

  /** The names of types, and of the functions whose result is always of one family. */
  private static final Map<Family, String> NAMES =
      Map.of(
          NUMBER,
          "TINYINT SMALLINT INT INTEGER BIGINT DECIMAL NUMERIC FLOAT DOUBLE ABS MOD ROUND COUNT SUM"
              + " YEAR QUARTER MONTH WEEK DAYOFMONTH DAYOFWEEK DAYOFYEAR HOUR MINUTE SECOND EXTRACT"
              + " TIMESTAMPDIFF CHAR_LENGTH UNIX_TIMESTAMP",
          TEXT,
          "STRING VARCHAR CHAR SUBSTRING SUBSTR LEFT RIGHT UPPER LOWER TRIM CONCAT CONCAT_WS REPLACE"
              + " LTRIM RTRIM LPAD RPAD REGEXP_REPLACE DATE_FORMAT SPLIT_INDEX REGEXP_EXTRACT JSON_VALUE FROM_UNIXTIME",
          DATE,
          "DATE CURRENT_DATE TO_DATE",
          TIMESTAMP,
          "TIMESTAMP LOCALTIMESTAMP TO_TIMESTAMP",
          TIMESTAMP_LTZ,
          "TIMESTAMP_LTZ CURRENT_TIMESTAMP NOW TO_TIMESTAMP_LTZ");

  static Family of(LogicalType type) {
    return switch (type.getTypeRoot()) {
      case CHAR, VARCHAR -> TEXT;
      case DATE -> DATE;
      case TIMESTAMP_WITHOUT_TIME_ZONE -> TIMESTAMP;
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> TIMESTAMP_LTZ;
      default -> type.is(LogicalTypeFamily.NUMERIC) ? NUMBER : UNKNOWN;
    };
  }

  /** Tells an operand's family from its text. In doubt it is unknown. */
  static Family of(List<Piece> operand, KnownColumns columns) {
    if (operand.isEmpty() || Operands.end(operand, 0) != operand.size()) {
      return UNKNOWN;
    }
    int end = Operands.endOfTerm(operand, 0);
    Family family = ofTerm(operand.subList(0, end), columns);
    while (end < operand.size()) {
      Piece operator = operand.get(end);
      List<Piece> term = operand.subList(end + 1, Operands.endOfTerm(operand, end + 1));
      if (operator.is("||")) {
        return TEXT;
      } else if (!family.isTime() && family != NUMBER) {
        return UNKNOWN;
      } else if (family == NUMBER
          ? ofTerm(term, columns) != NUMBER
          : !(operator.is("*") || isInterval(term))) {
        return UNKNOWN;
      }
      end += 1 + term.size();
    }
    return family;
  }

  boolean isTime() {
    return this == DATE || this == TIMESTAMP || this == TIMESTAMP_LTZ;
  }

  private static boolean isInterval(List<Piece> term) {
    return term.get(0).is("INTERVAL") || at(term.get(0).inner(), 0).is("INTERVAL");
  }

  private static Family ofTerm(List<Piece> term, KnownColumns columns) {
    Piece first = term.get(0);
    Piece second = at(term, 1);
    if (first.is("-", "+")) {
      return ofTerm(term.subList(1, term.size()), columns);
    } else if (first.kind() == Kind.NUMBER || first.kind() == Kind.STRING) {
      return first.kind() == Kind.NUMBER ? NUMBER : TEXT;
    } else if (first.is("(")) {
      return term.size() == 1 ? of(first.inner(), columns) : UNKNOWN;
    } else if (term.size() == 2 && second.is("(")) {
      return ofCall(first, second, columns);
    } else if ((term.size() == 2 && second.kind() == Kind.STRING)
        || first.is("CURRENT_DATE", "CURRENT_TIMESTAMP", "LOCALTIMESTAMP")) {
      return named(first);
    }
    return columns.familyOf(Operands.columnName(term));
  }

  private static Family ofCall(Piece name, Piece brackets, KnownColumns columns) {
    List<Piece> inner = brackets.inner();
    List<List<Piece>> arguments = brackets.items();
    if (name.is("CAST", "TRY_CAST")) {
      int as = inner.stream().map(Piece::word).toList().lastIndexOf("AS");
      Piece last = at(inner, inner.size() - 1);
      if (as < 0 || last.is("ARRAY", "MULTISET")) {
        return UNKNOWN;
      }
      return at(inner, inner.size() - 3).is("LOCAL") ? TIMESTAMP_LTZ : named(at(inner, as + 1));
    } else if (name.is("TIMESTAMPADD") && arguments.size() == 3) {
      Family time = of(arguments.get(2), columns);
      boolean keepsDate = at(inner, 0).is("DAY", "WEEK", "MONTH", "QUARTER", "YEAR");
      return time == DATE && !keepsDate ? TIMESTAMP : time;
    } else if (name.is("FLOOR", "CEIL", "MIN", "MAX")) {
      return of(inner.subList(0, Operands.end(inner, 0)), columns);
    } else if (name.is("COALESCE", "IFNULL")) {
      List<Family> all = arguments.stream().map(a -> of(a, columns)).distinct().toList();
      return all.size() == 1 ? all.get(0) : UNKNOWN;
    }
    // With RETURNING, JSON_VALUE has another type.
    return inner.stream().anyMatch(piece -> piece.is("RETURNING")) ? UNKNOWN : named(name);
  }

  private static Family named(Piece name) {
    if (name.word().startsWith("DATEDIFF")) {
      return NUMBER;
    }
    return NAMES.entrySet().stream()
        .filter(entry -> (" " + entry.getValue() + " ").contains(" " + name.word() + " "))
        .map(Map.Entry::getKey)
        .findAny()
        .orElse(UNKNOWN);
  }
}
