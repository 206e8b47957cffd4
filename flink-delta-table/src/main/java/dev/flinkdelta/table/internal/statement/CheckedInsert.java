package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.internal.definition.TypeSyntax;
import dev.flinkdelta.table.internal.guard.BareNulls;
import dev.flinkdelta.table.internal.guard.Guards;
import dev.flinkdelta.table.internal.guard.Ranges;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.source.PlannerPruning;
import dev.flinkdelta.table.internal.sql.FlinkSql;
import dev.flinkdelta.table.internal.sql.SqlText;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiFunction;
import org.apache.flink.table.api.SqlParserException;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** Hands statements to Flink, with {@link Guards} in each query that fills a Delta table. */
final class CheckedInsert implements AutoCloseable {
  private final TableEnvironment env;
  private final List<Runnable> cleanUp = new ArrayList<>();

  /** Gives the column that a query's column, known by position and name, goes into. */
  private interface Columns extends BiFunction<Integer, String, Optional<Column>> {}

  private CheckedInsert(TableEnvironment env) {
    this.env = env;
  }

  /** Runs any statement. An INSERT, and those in a statement set, are checked. */
  static TableResult execute(TableEnvironment env, String text) {
    Tokens sql = Tokens.of(text);
    StringBuilder out = new StringBuilder();
    int copied = 0;
    try (CheckedInsert checks = new CheckedInsert(env)) {
      sql.accept("EXECUTE STATEMENT SET BEGIN", "EXECUTE");
      while (sql.sees("INSERT INTO", "INSERT OVERWRITE")) {
        int start = sql.peek().start();
        String insert = sql.until(";").rest();
        out.append(text, copied, start).append(OmittedVariants.fill(env, checks.insert(insert)));
        copied = start + insert.length();
        sql.accept(";");
      }
      String checked = out.append(text, copied, text.length()).toString();
      return PlannerPruning.during(checked, () -> FlinkSql.execute(env, checked));
    }
  }

  /** Runs a CREATE or REPLACE TABLE of a Delta table, and checks its query if it has one. */
  static TableResult create(TableEnvironment env, String text) {
    Tokens sql = Tokens.of(text);
    sql.until("TABLE");
    sql.accept("TABLE IF NOT EXISTS", "TABLE");
    String name = String.join(".", sql.qualifiedName());
    List<Tokens> elements = sql.sees("(") ? sql.parenthesized().commaSeparated() : List.of();
    sql.until("AS");
    if (!sql.accept("AS")) {
      return FlinkSql.execute(env, text);
    }
    List<Column> declared = elements.stream().flatMap(e -> declaration(e).stream()).toList();
    try (CheckedInsert checks = new CheckedInsert(env)) {
      return FlinkSql.execute(
          env,
          text.substring(0, sql.peek().start())
              + checks.query(
                  sql.rest(),
                  new Guards(env, "CREATE TABLE AS", name),
                  (at, column) ->
                      declared.stream().filter(c -> c.getName().equals(column)).findAny(),
                  declared));
    }
  }

  private static Optional<Column> declaration(Tokens element) {
    try {
      return Optional.of(TypeSyntax.readColumn(element.name(), element));
    } catch (DeltaException keyOrComputedColumn) {
      return Optional.empty();
    }
  }

  private String insert(String text) {
    Tokens sql = Tokens.of(text);
    sql.expect("INSERT INTO", "INSERT OVERWRITE");
    NamedTable table =
        sql.peek().isName() ? NamedTable.find(env, sql.qualifiedName()).orElse(null) : null;
    if (table == null) {
      return text;
    } else if (sql.peek().kind() == Token.Kind.HINT) {
      sql.next();
    }
    Guards guards = new Guards(env, "INSERT", table.ref());
    List<Column> columns = new ArrayList<>(table.schema().getColumns());
    columns.removeIf(column -> !column.isPersisted());
    if (sql.accept("PARTITION")) {
      for (Tokens item : sql.parenthesized().commaSeparated()) {
        Optional<Column> fixed = table.schema().getColumn(item.next().value());
        if (fixed.isPresent() && item.accept("=")) {
          columns.remove(fixed.get());
          String value = item.peek().kind() == Token.Kind.STRING ? item.string() : item.rest();
          guards.requireFit(value, typeOf(fixed.get()), fixed.get().getName());
        }
      }
    }
    if (sql.sees("(") && !sql.sees("( SELECT", "( WITH", "( VALUES", "( (", "( TABLE")) {
      columns.clear();
      for (Tokens item : sql.parenthesized().commaSeparated()) {
        table.schema().getColumn(item.peek().value()).ifPresent(columns::add);
      }
    }
    int start = sql.peek().start();
    String query = sql.until("ON CONFLICT").rest();
    // A key that overflows is NULL, which fails by itself; a guard would hide the key from Flink.
    List<String> key =
        table.schema().getPrimaryKey().map(UniqueConstraint::getColumns).orElse(List.of());
    boolean streaming = Session.of(env).isStreaming();
    return text.substring(0, start)
        + query(
            ValuesLiterals.rewrite(query, columns),
            guards,
            (at, name) -> columns.stream().skip(at).findFirst(),
            columns.stream().filter(c -> !streaming || !key.contains(c.getName())).toList())
        + text.substring(start + query.length());
  }

  private String query(String typed, Guards guards, Columns columns, List<Column> checked) {
    cleanUp.add(guards::close);
    try {
      return guarded(typed, guards, columns, checked);
    } catch (SqlParserException | ValidationException invalid) {
      // Flink will say so again, with the place in the whole statement.
      return typed;
    }
  }

  private String guarded(String typed, Guards guards, Columns columns, List<Column> checked) {
    String query =
        guards.protect(
            BareNulls.cast(
                env,
                typed,
                (at, name) -> columns.apply(at, name).map(CheckedInsert::typeOf).orElse(null)),
            !Session.of(env).isStreaming());
    if (checked.stream()
        .map(CheckedInsert::typeOf)
        .noneMatch(type -> holdsADecimal(type) || isSmallerThanBigint(type))) {
      return query;
    }
    Table rows = env.sqlQuery(query);
    List<String> select = new ArrayList<>();
    boolean narrows = false;
    for (Column from : rows.getResolvedSchema().getColumns()) {
      String name = SqlText.name(from.getName());
      Column to =
          columns.apply(select.size(), from.getName()).filter(checked::contains).orElse(null);
      if (to != null && Ranges.mayOverflow(typeOf(from), typeOf(to))) {
        narrows = true;
        String fitted = guards.fit(name, typeOf(to), to.getName());
        // Flink narrows a number by itself only for a decimal column. Spark narrows integers too.
        if (isSmallerThanBigint(typeOf(to)) && typeOf(from).is(LogicalTypeFamily.INTEGER_NUMERIC)) {
          fitted = "CAST(%s AS %s)".formatted(fitted, typeOf(to).copy(true).asSerializableString());
        }
        name = fitted + " AS " + name;
      }
      select.add(name);
    }
    if (!narrows) {
      return query;
    }
    // Unlike a subquery, a view keeps its ORDER BY.
    String view = SqlText.name("delta_rows_" + UUID.randomUUID());
    env.createTemporaryView(view, rows);
    cleanUp.add(() -> env.dropTemporaryView(view));
    return "SELECT " + String.join(", ", select) + " FROM " + view;
  }

  private static boolean isSmallerThanBigint(LogicalType type) {
    return type.is(LogicalTypeFamily.INTEGER_NUMERIC) && !type.is(LogicalTypeRoot.BIGINT);
  }

  private static boolean holdsADecimal(LogicalType type) {
    return type.is(LogicalTypeRoot.DECIMAL)
        || type.getChildren().stream().anyMatch(CheckedInsert::holdsADecimal);
  }

  private static LogicalType typeOf(Column column) {
    return column.getDataType().getLogicalType();
  }

  @Override
  public void close() {
    cleanUp.forEach(Runnable::run);
  }
}
