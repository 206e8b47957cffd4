package dev.flinkdelta.table.internal.dialect;

import dev.flinkdelta.table.internal.sql.FlinkSql;
import dev.flinkdelta.table.internal.sql.Lexer;
import dev.flinkdelta.table.internal.sql.NestingLimits;
import dev.flinkdelta.table.internal.sql.SqlText;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.api.SqlDialect;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Turns the SQL that a user typed into SQL that Flink plans with the meaning that the user had in
 * mind. All of a user's text passes through here before it reaches the planner.
 *
 * <p>An instance serves one statement. It may register functions that the new text calls, so close
 * it only when the statement has been planned.
 */
public final class Dialect implements AutoCloseable {
  private static final String[] WITH_EXPRESSIONS = {
    "SELECT", "WITH", "VALUES", "(", "INSERT", "UPDATE", "DELETE", "EXPLAIN", "EXECUTE", "CREATE",
    "REPLACE", "ALTER", "COMPILE"
  };

  private final TableEnvironment env;
  private final KnownColumns columns;
  private final List<String> registered = new ArrayList<>();
  private final Map<List<String>, Optional<RowType>> tables = new HashMap<>();
  private @Nullable Set<String> functions;

  public Dialect(TableEnvironment env) {
    this.env = env;
    this.columns = new KnownColumns(name -> tables.computeIfAbsent(name, this::lookUp));
  }

  /** Respells a statement and runs it. */
  public static TableResult execute(TableEnvironment env, String statement) {
    try (Dialect dialect = new Dialect(env)) {
      return FlinkSql.execute(env, dialect.statement(statement));
    }
  }

  /** Tells of a table that the expressions to come may read without naming it in a FROM. */
  public Dialect with(String alias, ResolvedSchema table) {
    columns.addTable(alias, rowType(table));
    return this;
  }

  /** Respells a whole statement of a kind that Flink has. */
  public String statement(String text) {
    Tokens sql = Tokens.of(text);
    if (env.getConfig().getSqlDialect() != SqlDialect.DEFAULT
        || sql.atEnd()
        || sql.sees("SET", "RESET", "HELP", "CLEAR", "QUIT", "EXIT")) {
      return text;
    }
    String cut = text.substring(0, sql.end());
    if (!sql.sees(WITH_EXPRESSIONS)) {
      return new ReservedWords(env).quote("", cut);
    }
    return respell("", cut, isStored(sql));
  }

  /** Whether Flink keeps the text or its plan, as it does with views and computed columns. */
  private static boolean isStored(Tokens sql) {
    if (!sql.sees("CREATE", "REPLACE")) {
      return sql.sees("COMPILE", "ALTER");
    }
    return sql.until("AS").contains("VIEW", "MATERIALIZED") || sql.atEnd();
  }

  /** Respells a condition or a value. */
  public String expression(String text) {
    return respell("SELECT 1 FROM t WHERE ", text, false);
  }

  /** Respells what may follow FROM. */
  public String source(String text) {
    String opening = "SELECT * FROM ";
    // Its columns come through with(), as they are named outside, so its tables stay its own.
    Dialect inside = new Dialect(env);
    try {
      return inside.respell("", opening + text, false).substring(opening.length());
    } finally {
      registered.addAll(inside.registered);
    }
  }

  private String respell(String opening, String text, boolean isStored) {
    NestingLimits.check(text);
    ZoneId zone = env.getConfig().getLocalTimeZone();
    List<Piece> typed = Piece.parse(Lexer.withPlainSpaces(text));
    if (typed.isEmpty()) {
      return text;
    }
    columns.read(typed);
    SparkSyntax syntax =
        new SparkSyntax(
            columns,
            new SparkFunctions(columns, this::isDefined, isStored ? null : this::dateDiff),
            zone);
    String parsable = typed.get(0).gap() + Piece.join(syntax.respell(typed));
    List<Piece> quoted = Piece.parse(new ReservedWords(env).quote(opening, parsable));
    quoted = new FilterSyntax(columns).respell(quoted, opening.endsWith("WHERE "));
    Coercions coercions = new Coercions(columns, zone);
    InLists lists = new InLists(coercions, isStored ? null : list -> register("inlist", list));
    return typed.get(0).gap() + Piece.join(new ComparisonSyntax(coercions, lists).respell(quoted));
  }

  private Optional<RowType> lookUp(List<String> name) {
    try {
      return Optional.of(rowType(env.from(SqlText.qualifiedName(name)).getResolvedSchema()));
    } catch (RuntimeException e) {
      // The planner will say what is wrong with the table, if it is one.
      return Optional.empty();
    }
  }

  private static RowType rowType(ResolvedSchema schema) {
    return (RowType) schema.toSourceRowDataType().getLogicalType();
  }

  private boolean isDefined(String function) {
    if (functions == null) {
      functions =
          Stream.of(env.listFunctions())
              .map(name -> name.toUpperCase(Locale.ROOT))
              .collect(Collectors.toSet());
    }
    return functions.contains(function);
  }

  /** GROUP BY needs the same call everywhere, so there is one such function. */
  private String dateDiff() {
    return registered.stream()
        .filter(name -> name.startsWith("datediff"))
        .findFirst()
        .orElseGet(() -> register("datediff", new DateDiffFunction()));
  }

  private String register(String kind, ScalarFunction function) {
    // Flink drops underscores from a name before it offers a filter to a source.
    String name = kind + UUID.randomUUID().toString().replace("-", "");
    env.createTemporarySystemFunction(name, function);
    registered.add(name);
    return name;
  }

  @Override
  public void close() {
    registered.forEach(env::dropTemporarySystemFunction);
  }
}
