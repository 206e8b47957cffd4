package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.table.internal.alter.ColumnEditor;
import dev.flinkdelta.table.internal.definition.TypeSyntax;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.TableChange.ColumnPosition;
import org.jspecify.annotations.Nullable;

/** Reads changes of columns in Spark's spelling, or in Flink's where they name a nested field. */
final class ColumnChangeSyntax {
  private ColumnChangeSyntax() {}

  /** Returns empty for a statement that Flink understands by itself. */
  static Optional<Consumer<ColumnEditor>> read(Tokens sql) {
    if (accept(sql, "ADD")) {
      sql.usage("ALTER TABLE t ADD COLUMNS (name type [COMMENT 'text'] [FIRST | AFTER c], ...)");
      return Optional.of(each(sql, ColumnChangeSyntax::add));
    }
    if (accept(sql, "DROP")) {
      boolean ifExists = sql.usage("ALTER TABLE t DROP COLUMNS (name, ...)").accept("IF EXISTS");
      return Optional.of(each(sql, item -> drop(item, ifExists)));
    }
    if (accept(sql, "RENAME")) {
      ColumnPath path = path(sql.usage("ALTER TABLE t RENAME COLUMN name TO new_name"));
      sql.expect("TO");
      String name = sql.name();
      return Optional.of(editor -> editor.rename(path, name));
    }
    if (accept(sql, "MODIFY") || sql.accept("ALTER COLUMN", "ALTER", "CHANGE COLUMN", "CHANGE")) {
      sql.usage(
          "ALTER TABLE t ALTER COLUMN name {TYPE type | COMMENT 'text' | FIRST | AFTER c"
              + " | SET NOT NULL | DROP NOT NULL | SET DEFAULT value | DROP DEFAULT | SYNC IDENTITY}");
      return Optional.of(each(sql, ColumnChangeSyntax::change));
    }
    return Optional.empty();
  }

  private static boolean accept(Tokens sql, String verb) {
    if (sql.accept(verb + " COLUMNS", verb + " COLUMN")) {
      return true;
    }
    Tokens ahead = sql.fork();
    return ahead.accept(verb)
        && !ahead.atEnd()
        && items(ahead).stream()
            .anyMatch(item -> (item.peek(1).is(".") && !item.sees("TO")) || hasClause(item.fork()))
        && sql.accept(verb);
  }

  /** Flink's parser would answer a DEFAULT or GENERATED after a type with a mere syntax error. */
  private static boolean hasClause(Tokens item) {
    item.next();
    return !item.sees("AS", "TO", "FOR")
        && !item.contains("PRIMARY KEY", "CHECK")
        && item.contains("DEFAULT", "GENERATED ALWAYS");
  }

  private static List<Tokens> items(Tokens sql) {
    return (sql.sees("(") ? sql.parenthesized() : sql).commaSeparated();
  }

  private static Consumer<ColumnEditor> each(
      Tokens sql, Function<Tokens, Consumer<ColumnEditor>> reader) {
    List<Consumer<ColumnEditor>> changes = new ArrayList<>();
    for (Tokens item : items(sql)) {
      changes.add(reader.apply(item));
      item.expectEnd();
    }
    return editor -> changes.forEach(change -> change.accept(editor));
  }

  private static Consumer<ColumnEditor> add(Tokens sql) {
    ColumnPath path = path(sql);
    Column typed = TypeSyntax.readColumn(sql.peek(-1).value(), sql);
    refuseClauses(path, sql);
    Column column = typed.withComment(sql.accept("COMMENT") ? sql.string() : null);
    ColumnPosition position = position(sql);
    return editor -> editor.add(path, column, position);
  }

  private static Consumer<ColumnEditor> drop(Tokens sql, boolean ifExists) {
    ColumnPath path = path(sql);
    return editor -> editor.drop(path, ifExists);
  }

  private static Consumer<ColumnEditor> change(Tokens sql) {
    ColumnPath path = path(sql);
    String name = sql.peek(-1).value();
    if (sql.accept("SET DEFAULT")) {
      String value = sql.expression();
      return editor -> editor.filling().setDefault(path, value);
    } else if (sql.accept("DROP DEFAULT")) {
      return editor -> editor.filling().setDefault(path, null);
    } else if (sql.accept("SYNC IDENTITY")) {
      return editor -> editor.filling().syncIdentity(path);
    }
    refuseClauses(path, sql);
    if (sql.peek().value().equalsIgnoreCase(name) && sql.peek(1).isName() && !sql.sees("TYPE")) {
      sql.next(); // Hive's CHANGE repeats the name.
    }
    if (sql.atEnd()) {
      throw sql.expected("a change");
    }
    Consumer<ColumnEditor> changes = editor -> {};
    if (sql.accept("SET NOT NULL", "DROP NOT NULL")) {
      boolean nullable = sql.peek(-3).is("DROP");
      changes = editor -> editor.setNullable(path, nullable);
    } else if (sql.accept("TYPE", "SET DATA TYPE") || !sql.sees("COMMENT", "FIRST", "AFTER")) {
      Column column = TypeSyntax.readColumn(name, sql);
      changes = editor -> editor.changeType(path, column);
      if (!column.getDataType().getLogicalType().isNullable()) {
        changes = changes.andThen(editor -> editor.setNullable(path, false));
      }
    }
    if (sql.accept("COMMENT")) {
      String comment = sql.string();
      changes = changes.andThen(editor -> editor.comment(path, comment));
    }
    ColumnPosition position = position(sql);
    return position == null ? changes : changes.andThen(editor -> editor.move(path, position));
  }

  /** As in Spark: the rows that are already written would not have the values. */
  private static void refuseClauses(ColumnPath path, Tokens sql) {
    if (sql.contains("GENERATED")) {
      throw new DeltaException(
          "Column `%s` can be GENERATED only from the table's first row on. Declare it in CREATE or REPLACE TABLE, and copy the rows."
              .formatted(path));
    } else if (sql.contains("DEFAULT")) {
      throw new DeltaException(
          "Column `%s` cannot get a DEFAULT here, as the rows that are already written do not take it. Add the column without one, then use ALTER COLUMN ... SET DEFAULT."
              .formatted(path));
    }
  }

  private static ColumnPath path(Tokens sql) {
    return new ColumnPath(sql.qualifiedName());
  }

  private static @Nullable ColumnPosition position(Tokens sql) {
    if (sql.accept("FIRST")) {
      return ColumnPosition.first();
    }
    return sql.accept("AFTER") ? ColumnPosition.after(sql.name()) : null;
  }
}
