package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.schema.FilledColumns;
import dev.flinkdelta.core.internal.schema.IdentityColumn;
import dev.flinkdelta.core.internal.sql.SparkExpression;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.table.internal.catalog.SuffixedName;
import dev.flinkdelta.table.internal.definition.ColumnClause;
import dev.flinkdelta.table.internal.definition.DefaultValues;
import dev.flinkdelta.table.internal.definition.TableDefinitions;
import dev.flinkdelta.table.internal.dialect.Dialect;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.FlinkSql;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.table.api.SqlParserException;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.Column;

/**
 * Replaces the keyword DEFAULT, which Flink lacks, in the VALUES or SELECT list of an INSERT. An
 * INSERT that leaves a NOT NULL column to the table is sent to {@code t$filled}, where Flink allows
 * that.
 */
final class InsertedDefaults {
  private static final String[] QUERY = {"( SELECT", "( WITH", "( VALUES", "( (", "( TABLE"};

  private final TableEnvironment env;
  private final String text;
  private final StringBuilder out = new StringBuilder();
  private int copied;

  private InsertedDefaults(TableEnvironment env, String text) {
    this.env = env;
    this.text = text;
  }

  /** Takes any statement, which may hold several INSERTs. */
  static String rewrite(TableEnvironment env, String text) {
    Tokens sql = Tokens.of(text);
    if (!sql.contains("INSERT")) {
      return text;
    }
    InsertedDefaults defaults = new InsertedDefaults(env, text);
    for (sql.until("INSERT INTO", "INSERT OVERWRITE");
        !sql.atEnd();
        sql.until("INSERT INTO", "INSERT OVERWRITE")) {
      sql.accept("INSERT INTO TABLE", "INSERT OVERWRITE TABLE", "INSERT INTO", "INSERT OVERWRITE");
      defaults.insert(sql.until(";"));
    }
    return defaults.out.append(text, defaults.copied, text.length()).toString();
  }

  private void insert(Tokens sql) {
    boolean saysDefault = sql.contains("DEFAULT");
    int nameStart = sql.peek().start();
    NamedTable table =
        sql.peek().isName() ? NamedTable.find(env, sql.qualifiedName()).orElse(null) : null;
    if (table == null
        || (!saysDefault && table.options().keySet().stream().noneMatch(ColumnClause::isKey))) {
      return;
    }
    int nameEnd = sql.peek(-1).end();
    if (sql.peek().kind() == Token.Kind.HINT) {
      sql.next();
    }
    List<String> open = openColumns(sql, table);
    List<String> columns =
        sql.sees("(") && !sql.sees(QUERY)
            ? sql.parenthesized().commaSeparated().stream()
                .map(item -> item.peek().value())
                .toList()
            : open;
    if (table.followsLog()
        && open.stream().anyMatch(name -> needsNull(table, name, columns, saysDefault))) {
      out.append(text, copied, nameStart).append(table.sqlName(env, "$" + SuffixedName.FILLED));
      copied = nameEnd;
    }
    if (!saysDefault) {
      return;
    }
    List<Tokens> rows = new ArrayList<>();
    boolean selects = !sql.accept("VALUES");
    if (!selects) {
      sql.until("ON CONFLICT").commaSeparated().stream()
          .map(row -> row.sees("(") ? row.parenthesized() : row)
          .forEach(rows::add);
    } else {
      Tokens query = sql.fork().until("ON CONFLICT");
      sql.until("SELECT");
      sql.accept("SELECT DISTINCT", "SELECT");
      Tokens list = sql.until("FROM", "UNION", "ON CONFLICT");
      if (list.contains("DEFAULT") && !isValid(query.rest())) {
        rows.add(list);
      }
    }
    StructType schema = null;
    for (Tokens row : rows) {
      List<Tokens> values = row.commaSeparated();
      for (int i = 0; i < values.size() && values.size() == columns.size(); i++) {
        if (DefaultValues.isKeyword(values.get(i))) {
          schema = schema == null ? schemaOf(table) : schema;
          schema
              .find(columns.get(i))
              .map(column -> valueOf(column, selects))
              .ifPresent(replacer(values.get(i).peek()));
        }
      }
    }
  }

  /**
   * Tells whether a NULL may have to reach the sink in a column that Flink takes for NOT NULL.
   * Other INSERTs keep their target, and with it the operators that their savepoints name.
   */
  private static boolean needsNull(
      NamedTable table, String name, List<String> given, boolean saysDefault) {
    String clause = table.options().get(ColumnClause.PREFIX + name);
    if (clause == null
        || table.schema().getColumn(name).orElseThrow().getDataType().getLogicalType().isNullable()
        || table
            .schema()
            .getPrimaryKey()
            .filter(key -> key.getColumns().contains(name))
            .isPresent()) {
      return false;
    }
    StructField rule = ColumnClause.ofOption(clause).rule();
    return given.stream().noneMatch(name::equalsIgnoreCase)
        || IdentityColumn.of(rule).isPresent()
        || (saysDefault && FilledColumns.isComputed(rule));
  }

  private Consumer<String> replacer(Token keyword) {
    return value -> {
      out.append(text, copied, keyword.start()).append(value);
      copied = keyword.end();
    };
  }

  /** Reads the PARTITION clause, and returns the columns to which it gives no value. */
  private static List<String> openColumns(Tokens sql, NamedTable table) {
    List<String> columns = new ArrayList<>();
    table.schema().getColumns().stream()
        .filter(Column::isPersisted)
        .forEach(column -> columns.add(column.getName()));
    if (sql.accept("PARTITION")) {
      for (Tokens item : sql.parenthesized().commaSeparated()) {
        columns.removeIf(
            name -> item.peek(1).is("=") && name.equalsIgnoreCase(item.peek().value()));
      }
    }
    return columns;
  }

  /** As in Spark, a column that is called {@code default} comes before the keyword. */
  private boolean isValid(String query) {
    try (Dialect dialect = new Dialect(env)) {
      FlinkSql.query(env, dialect.statement(query));
      return true;
    } catch (SqlParserException | ValidationException | DeltaException e) {
      return false;
    }
  }

  /** A table that is only declared so far gets its columns from this very INSERT. */
  private static StructType schemaOf(NamedTable table) {
    return table
        .log()
        .latestIfExists()
        .map(Snapshot::schema)
        .orElseGet(
            () ->
                TableDefinitions.toMetadata(table.schema(), List.of(), null, table.options())
                    .schema());
  }

  private String valueOf(StructField column, boolean selects) {
    Session session = Session.of(env);
    String expression = column.metadataText(StructField.CURRENT_DEFAULT).orElse("NULL");
    if (selects && session.isStreaming() && SparkExpression.readsClock(expression)) {
      // A stream must read the clock for each row.
      return "CAST(%s\n AS %s)"
          .formatted(expression, FlinkTypes.toFlink(column.type(), true).asSerializableString());
    }
    return DefaultValues.constant(column, session.zone());
  }
}
