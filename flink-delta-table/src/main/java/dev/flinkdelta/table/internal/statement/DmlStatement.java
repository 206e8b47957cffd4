package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.table.internal.dml.Assignment;
import dev.flinkdelta.table.internal.dml.Clause;
import dev.flinkdelta.table.internal.dml.Merge;
import dev.flinkdelta.table.internal.dml.TargetTable;
import dev.flinkdelta.table.internal.dml.UpdateAndDelete;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.internal.sql.Statement;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.jspecify.annotations.Nullable;

/** MERGE, and the UPDATE and DELETE of Delta tables. Those of other tables are left to Flink. */
final class DmlStatement implements Statement {
  @Override
  public Optional<TableResult> tryExecute(Tokens sql, TableEnvironment env) {
    if (sql.accept("MERGE")) {
      return Optional.of(merge(sql, env));
    } else if (sql.accept("DELETE FROM")) {
      sql.usage("DELETE FROM t [AS a] [WHERE condition]");
      return NamedTable.find(env, sql.tableName())
          .map(table -> UpdateAndDelete.delete(env, target(sql, env, table), where(sql)));
    } else if (sql.accept("UPDATE")) {
      sql.usage("UPDATE t [AS a] SET column = value [, ...] [WHERE condition]");
      return NamedTable.find(env, sql.tableName())
          .map(
              table -> {
                TargetTable target = target(sql, env, table);
                sql.expect("SET");
                List<Assignment> set = Assignment.parseAll(sql.until("WHERE"));
                return UpdateAndDelete.update(env, target, set, where(sql));
              });
    }
    return Optional.empty();
  }

  private static TableResult merge(Tokens sql, TableEnvironment env) {
    boolean evolves = sql.accept("WITH SCHEMA EVOLUTION");
    sql.usage(
        "MERGE [WITH SCHEMA EVOLUTION] INTO t USING s ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *");
    sql.expect("INTO");
    TargetTable target = target(sql, env, NamedTable.resolve(env, sql.tableName()));
    sql.expect("USING");
    String alias = lastName(sql.fork().until("ON"));
    String source = sql.expression("ON");
    sql.expect("ON");
    String condition = sql.expression("WHEN");
    return new Merge(
            evolves ? target.withSchemaEvolution() : target,
            source,
            alias,
            condition,
            Clause.parseAll(sql))
        .execute(env);
  }

  /** Reads the hint and the alias that may follow a table's name. */
  private static TargetTable target(Tokens sql, TableEnvironment env, NamedTable table) {
    String alias = sql.peek(-1).value();
    Map<String, String> options = Map.of();
    if (sql.peek().kind() == Token.Kind.HINT) {
      String text = sql.next().value();
      Tokens hint = Tokens.of(text.substring("/*+".length(), text.length() - "*/".length()));
      hint.usage("/*+ OPTIONS('key' = 'value') */").expect("OPTIONS");
      options = PropertySyntax.read(hint);
      hint.expectEnd();
    }
    if (sql.accept("AS") || (sql.peek().isName() && !sql.sees("USING", "SET", "WHERE"))) {
      alias = sql.name();
    }
    return TargetTable.of(env, table, options, alias);
  }

  private static @Nullable String where(Tokens sql) {
    if (sql.atEnd()) {
      return null;
    }
    sql.expect("WHERE");
    return sql.expression();
  }

  /** Returns what a source is called: its alias, or else the last part of its name. */
  static String lastName(Tokens source) {
    String name = "source";
    while (!source.atEnd()) {
      if (source.sees("(")) {
        source.parenthesized();
      } else {
        Token token = source.next();
        name = token.isName() ? token.value() : name;
      }
    }
    return name;
  }
}
