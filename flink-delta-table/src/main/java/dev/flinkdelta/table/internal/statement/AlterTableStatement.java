package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.table.internal.alter.ColumnEditor;
import dev.flinkdelta.table.internal.alter.ReplaceColumns;
import dev.flinkdelta.table.internal.alter.TableEditor;
import dev.flinkdelta.table.internal.definition.TypeSyntax;
import dev.flinkdelta.table.internal.definition.UpsertRules;
import dev.flinkdelta.table.internal.dialect.Dialect;
import dev.flinkdelta.table.internal.feature.DropFeature;
import dev.flinkdelta.table.internal.option.DeclaredOptions;
import dev.flinkdelta.table.internal.session.FlinkTables;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.RowsResult;
import dev.flinkdelta.table.internal.sql.SqlText;
import dev.flinkdelta.table.internal.sql.Statement;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ObjectPath;
import org.jspecify.annotations.Nullable;

/**
 * The forms of ALTER TABLE that Flink lacks: Spark's spellings, nested fields and CHECK
 * constraints. Flink's own forms reach the same {@link TableEditor} through the catalog.
 */
final class AlterTableStatement implements Statement {

  @Override
  public Optional<TableResult> tryExecute(Tokens sql, TableEnvironment env) {
    if (!sql.accept("ALTER TABLE")) {
      return Optional.empty();
    }
    boolean ifExists = sql.accept("IF EXISTS");
    List<String> name = sql.tableName();
    Optional<NamedTable> table = NamedTable.find(env, name);
    if (table.isEmpty() && !FlinkTables.exists(env, name)) {
      if (!ifExists) {
        throw NamedTable.absent(env, name);
      }
      return Optional.of(RowsResult.ok());
    }
    return table.flatMap(found -> alter(sql, env, found));
  }

  private static Optional<TableResult> alter(Tokens sql, TableEnvironment env, NamedTable table) {

    if (sql.accept("SET LOCATION")) {
      String path = sql.usage("ALTER TABLE t SET LOCATION 'path'").string();
      sql.expectEnd();
      FlinkTables.deltaCatalog(env, table.name().get(0))
          .filter(catalog -> table.followsLog())
          .orElseThrow(
              () ->
                  new DeltaException(
                      "Cannot set the location of "
                          + table
                          + ": it is declared with columns of its own. Declare it again with the new 'table-path'."))
          .setLocation(new ObjectPath(table.name().get(1), table.name().get(2)), path);
      return Optional.of(RowsResult.ok());
    }
    // With nothing after it, Flink drops a column of that name.
    if (sql.sees("DROP FEATURE") && sql.peek(2).kind() != Token.Kind.END) {
      return Optional.of(dropFeature(sql, env, table));
    }
    Tokens rename = sql.fork();
    if (rename.accept("RENAME TO") && rename.peek(1).is(".")) {
      List<String> target = FlinkTables.qualify(env, rename.qualifiedName()).toList();
      // Flink would drop the database from the new name, and say nothing.
      if (!target.subList(0, 2).equals(table.name().subList(0, 2))) {
        throw new DeltaException(
            "RENAME cannot move " + table + " to another database. Use CREATE TABLE AS.");
      }
    }
    Optional<String> inFlink = respell(sql.fork(), table);
    if (inFlink.isPresent()) {
      return Optional.of(
          Dialect.execute(env, "ALTER TABLE " + table.sqlName() + " " + inFlink.get()));
    }
    Optional<Consumer<TableEditor>> change =
        tableChange(sql, table).or(() -> columnChange(sql, table));
    if (change.isEmpty()) {
      return Optional.empty();
    }
    sql.expectEnd();
    String ordering = orderingOfLink(table);
    TableEditor.alter(
        Session.of(env),
        table.ref(),
        change.get().andThen(editor -> editor.requireWritable(ordering, ordering)));
    return Optional.of(RowsResult.ok());
  }

  private static TableResult dropFeature(Tokens sql, TableEnvironment env, NamedTable table) {
    sql.usage("ALTER TABLE t DROP FEATURE name [TRUNCATE HISTORY]").expect("DROP FEATURE");
    String feature = sql.peek().kind() == Token.Kind.STRING ? sql.string() : sql.name();
    boolean truncateHistory = sql.accept("TRUNCATE HISTORY");
    sql.expectEnd();
    DropFeature.run(Session.of(env), table.ref(), feature, truncateHistory);
    return RowsResult.ok();
  }

  /** Gives Flink's words for a change to what only Flink knows: options and computed columns. */
  private static Optional<String> respell(Tokens sql, NamedTable table) {
    if (sql.accept("SET TBLPROPERTIES")) {
      return Optional.of(PropertySyntax.read(sql))
          .filter(set -> set.keySet().stream().anyMatch(DeclaredOptions::isOption))
          .map(set -> "SET " + PropertySyntax.write(set) + " " + sql.rest());
    }
    if (sql.accept("UNSET TBLPROPERTIES IF EXISTS", "UNSET TBLPROPERTIES")) {
      return Optional.of(keys(sql))
          .filter(keys -> keys.stream().anyMatch(DeclaredOptions::isOption))
          .map(keys -> keys.stream().map(SqlText::string).collect(Collectors.joining(", ")))
          .map(keys -> "RESET (" + keys + ") " + sql.rest());
    }
    if (sql.accept("ADD COLUMN")) {
      return sql.peek(1).is("AS") ? Optional.of("ADD " + sql.rest()) : Optional.empty();
    }
    for (String verb : List.of("DROP", "RENAME")) {
      if (sql.accept(verb + " COLUMN")) {
        boolean isVirtual =
            table.schema().getColumn(sql.peek().value()).map(c -> !c.isPhysical()).orElse(false);
        boolean orders = sql.peek().value().equals(orderingOfLink(table));
        return isVirtual || orders ? Optional.of(verb + " " + sql.rest()) : Optional.empty();
      }
    }
    return Optional.empty();
  }

  /** Returns the ordering column that the catalog keeps with the name of an outside table. */
  private static @Nullable String orderingOfLink(NamedTable table) {
    return table.followsLog() && table.options().containsKey(DeltaOptions.TABLE_PATH.key())
        ? table.options().get(UpsertRules.ORDERING)
        : null;
  }

  private static Optional<Consumer<TableEditor>> tableChange(Tokens sql, NamedTable table) {
    if (sql.accept("SET TBLPROPERTIES")) {
      // A mistyped option must not become a property that nothing reads.
      Map<String, String> properties =
          DeclaredOptions.withOwnProperties(PropertySyntax.read(sql)).properties();
      return Optional.of(editor -> editor.setProperties(properties));
    }
    if (sql.accept("UNSET TBLPROPERTIES")) {

      boolean ifExists = sql.accept("IF EXISTS");
      List<String> keys = keys(sql);
      return Optional.of(editor -> editor.unsetProperties(keys, ifExists));
    }
    if (sql.accept("CLUSTER BY")) {
      List<ColumnPath> columns =
          ColumnListSyntax.clusterBy(sql.usage("ALTER TABLE t CLUSTER BY (a, b)"));
      return Optional.of(editor -> editor.clusterBy(columns));
    }
    if (sql.sees("ADD CHECK (") || (sql.sees("ADD CONSTRAINT") && sql.peek(3).is("CHECK"))) {
      sql.usage("ALTER TABLE t ADD CONSTRAINT name CHECK (condition)").expect("ADD CONSTRAINT");
      String name = sql.name();
      sql.expect("CHECK");
      String condition = sql.parenthesized().expression();
      return Optional.of(editor -> editor.addConstraint(name, condition));
    }
    String keyName = table.schema().getPrimaryKey().map(key -> key.getName()).orElse(null);
    if (sql.sees("DROP CONSTRAINT") && !sql.peek(2).value().equals(keyName)) {
      sql.expect("DROP CONSTRAINT");
      boolean ifExists = sql.accept("IF EXISTS");
      String name = sql.name();
      return Optional.of(editor -> editor.dropConstraint(name, ifExists));
    }
    return Optional.empty();
  }

  private static Optional<Consumer<TableEditor>> columnChange(Tokens sql, NamedTable table) {
    if (sql.accept("REPLACE COLUMNS")) {
      if (!table.followsLog()) {
        throw TableEditor.declaresOwnColumns(table.toString(), table.ref());
      }
      List<Column> columns =
          sql
              .usage("ALTER TABLE t REPLACE COLUMNS (name type [COMMENT 'text'], ...)")
              .parenthesized()
              .commaSeparated()
              .stream()
              .map(AlterTableStatement::column)
              .toList();
      return Optional.of(editor -> ReplaceColumns.apply(editor, columns));
    }
    Optional<Consumer<ColumnEditor>> change = ColumnChangeSyntax.read(sql);
    if (change.isPresent() && !table.followsLog()) {
      throw TableEditor.declaresOwnColumns(table.toString(), table.ref());
    }
    return change.map(columns -> editor -> columns.accept(editor.columns()));
  }

  private static Column column(Tokens sql) {
    Column column =
        TypeSyntax.readColumn(sql.name(), sql)
            .withComment(sql.accept("COMMENT") ? sql.string() : null);
    sql.expectEnd();
    return column;
  }

  private static List<String> keys(Tokens sql) {
    sql.usage("ALTER TABLE t UNSET TBLPROPERTIES [IF EXISTS] ('key', ...)");
    return sql.parenthesized().commaSeparated().stream().map(PropertySyntax::key).toList();
  }
}
