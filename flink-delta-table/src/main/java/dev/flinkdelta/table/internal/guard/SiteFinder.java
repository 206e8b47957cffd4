package dev.flinkdelta.table.internal.guard;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.internal.definition.TypeSyntax;
import dev.flinkdelta.table.internal.guard.Span.Form;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the {@link Site}s of a query. It knows expressions, and steps over all else. */
final class SiteFinder {
  private static final Set<String> KEYWORDS =
      Set.of(
          ("ALL AND ANY AS BETWEEN BY DEFAULT DISTINCT ELSE END ESCAPE FOR FROM HAVING IN IS JOIN LIKE NOT"
                  + " OF ON OR PLACING QUALIFY SELECT SOME THEN TO VALUE VALUES WHEN WHERE")
              .split(" "));
  private static final Pattern UNIT =
      Pattern.compile("(?i)TO|(YEAR|QUARTER|MONTH|WEEK|DAY|HOUR|MINUTE|SECOND)S?");
  private static final Pattern NUMBER = Pattern.compile("(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?");

  private final QueryText query;
  private final List<Site> sites = new ArrayList<>();
  private int at;

  private SiteFinder(QueryText query) {
    this.query = query;
  }

  /** Returns the sites, each before those that contain it. */
  static List<Site> find(QueryText query) {
    SiteFinder finder = new SiteFinder(query);
    finder.until(";");
    return finder.sites;
  }

  /** Reads up to and including a closing token, and tells whether a list ended there. */
  private boolean until(String closer) {
    boolean list = false;
    boolean subquery = sees("SELECT") || sees("WITH");
    while (peek(0).kind() != Token.Kind.END && !accept(closer)) {
      Span left = sum();
      if (left == null) {
        list |= sees(",");
        at++;
      } else {
        comparison(left);
      }
    }
    return list && !subquery;
  }

  private void comparison(Span left) {
    List<@Nullable Span> operands = new ArrayList<>(List.of(left));
    String operator = "";
    while (peek(0).kind() == Token.Kind.SYMBOL && peek(0).value().matches("[<>=!]+")) {
      operator += query.token(at++).value();
    }
    if (accept("IS", "DISTINCT", "FROM") || accept("IS", "NOT", "DISTINCT", "FROM")) {
      operator = "DISTINCT";
      operands.add(sum());
    } else if (accept("BETWEEN") || accept("NOT", "BETWEEN")) {
      operator = "BETWEEN";
      operands.add(sum());
      operands.add(accept("AND") ? sum() : null);
    } else if (accept("IN", "(") || accept("NOT", "IN", "(")) {
      if (sees("SELECT")) {
        int start = at;
        until(")");
        sites.add(new Site.InQuery(left, new Span(start, at - 2, Form.OPAQUE)));
        return;
      }
      operator = "IN";
      do {
        operands.add(sum());
      } while (accept(","));
      if (!sees(")")) {
        operands.add(null);
      }
      until(")");
    } else {
      operands.add(operator.isEmpty() || operator.equals("=>") ? null : sum());
    }
    List<Span> found = new ArrayList<>();
    for (Span operand : operands) {
      if (operand == null || operand.is(Form.OPAQUE)) {
        return;
      }
      found.add(operand);
    }
    sites.add(new Site.Comparison(operator, found));
  }

  private @Nullable Span sum() {
    return chain("+-", () -> chain("*/%|", this::signed));
  }

  private @Nullable Span chain(String operators, Supplier<@Nullable Span> operand) {
    Span left = operand.get();
    while (left != null && isOneOf(operators)) {
      int operator = at++;
      if (sees("|")) {
        at++;
      }
      Span right = operand.get();
      if (right == null) {
        return null;
      }
      boolean opaque = left.is(Form.OPAQUE) || right.is(Form.OPAQUE);
      Span whole = since(left.first(), opaque ? Form.OPAQUE : Form.OTHER);
      if (!opaque
          && !left.is(Form.NULL)
          && !right.is(Form.NULL)
          && "+-*/".contains(query.token(operator).value())) {
        sites.add(new Site.Arithmetic(whole, operator));
      }
      left = whole;
    }
    return left;
  }

  private @Nullable Span signed() {
    int first = at;
    if (!accept("-") && !accept("+")) {
      return primary();
    }
    Span value = signed();
    if (value == null) {
      return null;
    }
    boolean computed = value.needsProbe() || query.token(value.first()).is("-");
    Span whole = since(first, computed ? Form.OTHER : value.form());
    // A guard on -(30), as date_sub is respelled, would only keep the scan from skipping files.
    if (computed && query.token(first).is("-") && !query.text(value).matches("\\(\\d+\\)")) {
      sites.add(new Site.Arithmetic(whole, first));
    }
    return whole;
  }

  private @Nullable Span primary() {
    int first = at;
    Token token = peek(0);
    if (token.kind() == Token.Kind.NUMBER) {
      at++;
      return since(first, NUMBER.matcher(token.value()).matches() ? Form.NUMBER : Form.OPAQUE);
    } else if (token.kind() == Token.Kind.STRING || sees("NULL")) {
      at++;
      return since(first, token.is("NULL") ? Form.NULL : Form.STRING);
    } else if (accept("(", "NULL", ")")) {
      return since(first, Form.NULL);
    } else if (accept("(")) {
      return suffixes(first, until(")") ? Form.OPAQUE : Form.OTHER);
    } else if (accept("TIMESTAMP", "WITH", "LOCAL", "TIME", "ZONE") || accept("U", "&")) {
      at++;
      return since(first, Form.OPAQUE);
    } else if (accept("CASE")) {
      until("END");
      return since(first, Form.OTHER);
    } else if (accept("CAST", "(") || accept("TRY_CAST", "(")) {
      return cast(first);
    } else if (accept("INTERVAL")) {
      signed();
      while (UNIT.matcher(peek(0).value()).matches() && peek(0).kind() == Token.Kind.WORD) {
        at += peek(1).is("(") ? 4 : 1;
      }
      return since(first, Form.OPAQUE);
    } else if (!token.isName()
        || (token.kind() == Token.Kind.WORD
            && KEYWORDS.contains(token.value().toUpperCase(Locale.ROOT)))) {
      return null;
    }
    at++;
    if (peek(0).kind() == Token.Kind.STRING) {
      at++;
      return since(first, token.is("X") ? Form.OTHER : Form.OPAQUE);
    }
    return accept("(") ? call(first) : suffixes(first, Form.NAME);
  }

  private Span call(int first) {
    Token name = query.token(first);
    if (name.is("PATTERN")) {
      // Its + and * are those of a regular expression.
      at = query.closing(at) + 1;
      return since(first, Form.OPAQUE);
    }
    int argument = accept("DISTINCT") || accept("ALL") ? first + 3 : first + 2;
    until(")");
    Span value = new Span(argument, at - 2, Form.OTHER);
    if (name.is("ABS")) {
      sites.add(new Site.Arithmetic(since(first, Form.OTHER), first));
    }
    Span whole = suffixes(first, Form.OTHER);
    if (name.is("SUM")) {
      sites.add(new Site.Sum(whole, value));
    }
    return whole;
  }

  private Span cast(int first) {
    int close = query.closing(at);
    Span start = sum();
    boolean whole = start != null && sees("AS");
    if (start != null) {
      comparison(start);
    }
    until("AS");
    Span value = start != null && whole ? start : new Span(first + 2, at - 2, Form.OPAQUE);
    if (at < close && !value.is(Form.NULL) && !value.is(Form.OPAQUE) && !isUntyped(value)) {
      try {
        Tokens type = Tokens.of(query.text(new Span(at, close - 1, Form.OPAQUE)));
        sites.add(
            new Site.Cast(
                value,
                TypeSyntax.readColumn("", type).getDataType().getLogicalType(),
                query.token(first).is("TRY_CAST")));
      } catch (DeltaException unknownType) {
        // Flink will judge it.
      }
    }
    at = close + 1;
    return suffixes(first, Form.OTHER);
  }

  /** A constructor with a bare NULL may take its type from the CAST around it. */
  private boolean isUntyped(Span value) {
    Tokens text = Tokens.of(query.text(value));
    return text.sees("ROW (", "ARRAY [", "MAP [") && text.contains("( NULL", "[ NULL", ", NULL");
  }

  private Span suffixes(int first, Form start) {
    Form form = start;
    while (true) {
      if (accept("[")) {
        until("]");
      } else if (accept("FILTER", "(") || accept("OVER", "(") || accept("WITHIN", "GROUP", "(")) {
        until(")");
      } else if (sees("OVER") || (peek(1).is("NULLS") && (sees("IGNORE") || sees("RESPECT")))) {
        at += 2;
      } else if (accept(".")) {
        at++;
        if (!accept("(")) {
          continue;
        }
        until(")");
      } else {
        return since(first, form);
      }
      form = Form.OTHER;
    }
  }

  private Span since(int first, Form form) {
    return new Span(first, at - 1, form);
  }

  private Token peek(int ahead) {
    return query.token(at + ahead);
  }

  private boolean sees(String word) {
    return peek(0).is(word);
  }

  private boolean isOneOf(String symbols) {
    return peek(0).kind() == Token.Kind.SYMBOL && symbols.indexOf(peek(0).value().charAt(0)) >= 0;
  }

  private boolean accept(String... words) {
    for (int i = 0; i < words.length; i++) {
      if (!peek(i).is(words[i])) {
        return false;
      }
    }
    at += words.length;
    return true;
  }
}
