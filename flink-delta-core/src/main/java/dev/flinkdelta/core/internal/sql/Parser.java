package dev.flinkdelta.core.internal.sql;

import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.sql.ExpressionScanner.Kind;
import dev.flinkdelta.core.internal.sql.ExpressionScanner.Token;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Parses an expression and types it in one pass. Faults are IllegalArgumentExceptions. */
final class Parser {
  private static final int MAX_DEPTH = 200;

  private final ExpressionScanner tokens;
  private final StructType schema;
  private final Casts casts;
  private final Logic logic;
  private final Arithmetic arithmetic;
  private final Functions functions;
  private final List<ColumnPath> columns = new ArrayList<>();
  private int depth;

  Parser(ExpressionScanner tokens, StructType schema, ZoneId zone) {
    this.tokens = tokens;
    this.schema = schema;
    casts = new Casts(zone);
    logic = new Logic(casts);
    arithmetic = new Arithmetic(casts);
    functions = new Functions(casts, logic, arithmetic);
  }

  List<ColumnPath> columns() {
    return columns;
  }

  Term parse() {
    Term term = or();
    if (tokens.peek().kind() != Kind.END) {
      throw new IllegalArgumentException("'" + tokens.peek().text() + "' is not supported here");
    }
    return term;
  }

  /** Counts nesting, which also bounds the stack that evaluation needs. */
  private Term deeper(Supplier<Term> part) {
    if (++depth > MAX_DEPTH) {
      throw new IllegalArgumentException("it nests more than " + MAX_DEPTH + " levels deep");
    }
    Term term = part.get();
    depth--;
    return term;
  }

  private List<Term> separated(String separator, Supplier<Term> part) {
    List<Term> terms = new ArrayList<>();
    do {
      terms.add(part.get());
    } while (tokens.accept(separator));
    return terms;
  }

  private Term or() {
    return deeper(() -> Logic.or(separated("OR", () -> Logic.and(separated("AND", this::not)))));
  }

  private Term not() {
    return tokens.acceptAny("NOT", "!") != null ? Logic.not(deeper(this::not)) : test();
  }

  private Term test() {
    Term left = comparison();
    boolean is = tokens.accept("IS");
    boolean negated = tokens.accept("NOT");
    Term test;
    if (is) {
      test = is(left);
    } else if (tokens.accept("BETWEEN")) {
      Term low = logic.compare(left, Predicate.Op.GE, comparison());
      tokens.expect("AND");
      test = Logic.and(List.of(low, logic.compare(left, Predicate.Op.LE, comparison())));
    } else if (tokens.accept("IN", "(")) {
      test = logic.in(left, arguments());
    } else {
      String match = tokens.acceptAny("LIKE", "ILIKE", "RLIKE", "REGEXP");
      if (match == null && negated) {
        throw new IllegalArgumentException("expected BETWEEN, IN or LIKE after NOT");
      }
      test = match == null ? left : functions.call(match, List.of(left, comparison()));
    }
    return negated ? Logic.not(test) : test;
  }

  private Term is(Term left) {
    if (tokens.acceptAny("NULL", "UNKNOWN") != null) {
      return Logic.isNull(left);
    } else if (tokens.accept("DISTINCT", "FROM")) {
      return Logic.not(logic.same(left, comparison()));
    }
    String truth = tokens.acceptAny("TRUE", "FALSE");
    if (truth == null) {
      throw new IllegalArgumentException("expected NULL, TRUE, FALSE or DISTINCT FROM after IS");
    }
    return logic.same(left, Term.literal(PrimitiveType.BOOLEAN, truth.equals("TRUE")));
  }

  private Term comparison() {
    Term left = sum();
    if (tokens.accept("<=>")) {
      return logic.same(left, sum());
    }
    for (Predicate.Op op : Predicate.Op.values()) {
      if (tokens.accept(op.symbol())
          || (op == Predicate.Op.EQ && tokens.accept("=="))
          || (op == Predicate.Op.NE && tokens.accept("!="))) {
        return logic.compare(left, op, sum());
      }
    }
    return left;
  }

  private Term sum() {
    return chain(product(), this::product, "+", "-", "||");
  }

  private Term product() {
    return chain(signed(), this::signed, "*", "/", "%");
  }

  private Term chain(Term left, Supplier<Term> operand, String... operators) {
    String operator = tokens.acceptAny(operators);
    if (operator == null) {
      return left;
    }
    Term joined = join(left, operator, operand);
    return deeper(() -> chain(joined, operand, operators));
  }

  private Term join(Term left, String operator, Supplier<Term> operand) {
    if (operator.equals("||")) {
      return functions.call("concat", List.of(left, operand.get()));
    }
    int sign = operator.equals("+") ? 1 : operator.equals("-") ? -1 : 0;
    if (sign != 0 && schema.indexOf("interval") < 0 && tokens.accept("INTERVAL")) {
      return new TimeArithmetic(casts)
          .add(
              left, Term.literal(PrimitiveType.INTEGER, sign), TimeArithmetic.readInterval(tokens));
    }
    Term right = operand.get();
    return sign != 0 && left.type() == PrimitiveType.DATE && Casts.isInteger(right.type())
        ? functions.call(sign > 0 ? "date_add" : "date_sub", List.of(left, right))
        : arithmetic.apply(operator.charAt(0), left, right);
  }

  private Term signed() {
    if (tokens.accept("-")) {
      return tokens.peek().kind() == Kind.NUMBER
          ? Literals.number("-" + tokens.take().text())
          : Arithmetic.negate(deeper(this::signed));
    }
    Term term = tokens.accept("+") ? deeper(this::signed) : primary();
    return tokens.accept("::") ? casts.cast(term, Literals.type(tokens)) : term;
  }

  private Term primary() {
    if (tokens.accept("(")) {
      Term inner = or();
      tokens.expect(")");
      return inner;
    }
    Token token = tokens.take();
    return switch (token.kind()) {
      case NUMBER -> Literals.number(token.text());
      case STRING -> string(token.text());
      case QUOTED_NAME -> column(token.text());
      case WORD -> word(token.text());
      case SYMBOL, END ->
          throw new IllegalArgumentException("expected a value but found " + token.text());
    };
  }

  private Term string(String first) {
    StringBuilder text = new StringBuilder(first);
    while (tokens.peek().kind() == Kind.STRING) {
      text.append(tokens.take().text());
    }
    return Term.literal(PrimitiveType.STRING, text.toString());
  }

  private Term word(String word) {
    String name = word.toLowerCase(Locale.ROOT);
    if (tokens.peek().kind() == Kind.STRING && !name.equals("case")) {
      return casts.cast(string(tokens.take().text()), Literals.simpleType(name));
    } else if (name.equals("cast") && tokens.accept("(")) {
      Term value = or();
      tokens.expect("AS");
      Term cast = casts.cast(value, Literals.type(tokens));
      tokens.expect(")");
      return cast;
    } else if (name.equals("extract") && tokens.accept("(")) {
      String field = tokens.take().text();
      tokens.expect("FROM");
      if (!field.matches("(?i)year|quarter|month|week|day|hour|minute")) {
        throw new IllegalArgumentException("EXTRACT of " + field + " is not supported");
      }
      return functions.call(field, arguments());
    } else if (name.equals("timestampadd") && tokens.accept("(")) {
      Term unit = Term.literal(PrimitiveType.STRING, tokens.take().text());
      tokens.expect(",");
      return functions.call(name, Stream.concat(Stream.of(unit), arguments().stream()).toList());
    }
    return switch (name) {
      case "null" -> Term.NULL;
      case "true", "false" -> Term.literal(PrimitiveType.BOOLEAN, name.equals("true"));
      case "case" -> caseWhen();
      default -> {
        if (tokens.accept("(")) {
          yield functions.call(name, tokens.accept(")") ? List.of() : arguments());
        }
        yield (name.startsWith("current_") || name.equals("localtimestamp"))
                && schema.indexOf(name) < 0
            ? functions.call(name, List.of())
            : column(word);
      }
    };
  }

  private List<Term> arguments() {
    List<Term> terms = separated(",", this::or);
    // The standard's SUBSTRING(s FROM 1 FOR 4).
    while (tokens.acceptAny("FROM", "FOR") != null) {
      terms.add(or());
    }
    tokens.expect(")");
    return terms;
  }

  private Term caseWhen() {
    Term subject = null;
    if (!tokens.accept("WHEN")) {
      subject = or();
      tokens.expect("WHEN");
    }
    List<Term> conditions = new ArrayList<>();
    List<Term> results = new ArrayList<>();
    do {
      conditions.add(subject == null ? or() : logic.compare(subject, Predicate.Op.EQ, or()));
      tokens.expect("THEN");
      results.add(or());
    } while (tokens.accept("WHEN"));
    results.add(tokens.accept("ELSE") ? or() : Term.NULL);
    tokens.expect("END");
    return logic.choose(conditions, results);
  }

  private Term column(String first) {
    ColumnPath typed = ColumnPath.of(first);
    while (tokens.accept(".")) {
      typed = typed.child(tokens.take().text());
    }
    String missing = "there is no column `" + typed + "` among " + schema.names();
    List<StructField> chain =
        schema.along(typed).orElseThrow(() -> new IllegalArgumentException(missing));
    ColumnPath path = new ColumnPath(chain.stream().map(StructField::name).toList());
    if (!columns.contains(path)) {
      columns.add(path);
    }
    return Term.column(chain.get(chain.size() - 1).type(), path, columns.indexOf(path));
  }
}
