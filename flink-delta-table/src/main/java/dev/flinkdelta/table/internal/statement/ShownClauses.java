package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.table.internal.definition.ColumnClause;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Rewrites Flink's SHOW CREATE TABLE so that each {@link ColumnClause} stands with its column. */
final class ShownClauses {
  private ShownClauses() {}

  static String inline(String shown) {
    Tokens sql = Tokens.of(shown);
    sql.until("(", "WITH");
    if (!shown.contains(ColumnClause.PREFIX) || !sql.sees("(")) {
      return shown;
    }
    List<Tokens> elements = sql.parenthesized().commaSeparated();
    sql.until("WITH");
    sql.expect("WITH");
    Map<String, String> clauses = new HashMap<>();
    List<String> kept = new ArrayList<>();
    List<Tokens> options = sql.parenthesized().commaSeparated();
    int optionsStart = options.get(0).peek().start();
    int optionsEnd = options.get(options.size() - 1).end();
    for (Tokens option : options) {
      if (ColumnClause.isKey(option.peek().value())) {
        clauses.put(option.peek().value().toLowerCase(Locale.ROOT), option.peek(2).value());
      } else {
        kept.add(option.rest());
      }
    }
    StringBuilder out = new StringBuilder();
    int copied = 0;
    for (Tokens element : elements) {
      Token name = element.next();
      String clause = clauses.get(ColumnClause.PREFIX + name.value().toLowerCase(Locale.ROOT));
      if (clause != null && name.kind() == Token.Kind.QUOTED_NAME) {
        element.until("COMMENT");
        int typeEnd = element.peek(-1).end();
        boolean saysNotNull = element.peek(-1).is("NULL");
        out.append(shown, copied, typeEnd)
            .append(' ')
            .append(saysNotNull ? clause.replaceFirst("^NOT NULL ", "") : clause);
        copied = typeEnd;
      }
    }
    return out.append(shown, copied, optionsStart)
        .append(String.join(",\n  ", kept))
        .append(shown, optionsEnd, shown.length())
        .toString();
  }
}
