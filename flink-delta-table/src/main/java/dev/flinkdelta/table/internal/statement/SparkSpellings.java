package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.table.internal.dialect.Dialect;
import dev.flinkdelta.table.internal.session.FlinkTables;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.internal.sql.SqlText;
import dev.flinkdelta.table.internal.sql.Statement;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;

/** Statements that Flink has under other words than Spark. */
final class SparkSpellings implements Statement {
  /** Spark's first words, and Flink's. */
  private static final Map<String, String> OPENINGS =
      Map.of(
          "CREATE TEMP VIEW", "CREATE TEMPORARY VIEW",
          "CREATE TEMP TABLE", "CREATE TEMPORARY TABLE",
          "CREATE SCHEMA", "CREATE DATABASE",
          "DROP SCHEMA", "DROP DATABASE",
          "SHOW SCHEMAS", "SHOW DATABASES",
          "DESCRIBE TABLE", "DESCRIBE",
          "DESC TABLE", "DESCRIBE",
          "INSERT INTO TABLE", "INSERT INTO",
          "INSERT OVERWRITE TABLE", "INSERT OVERWRITE");

  @Override
  public Optional<TableResult> tryExecute(Tokens sql, TableEnvironment env) {
    for (Map.Entry<String, String> opening : OPENINGS.entrySet()) {
      if (sql.accept(opening.getKey())) {
        return Optional.of(Statements.dispatch(env, opening.getValue() + " " + sql.rest()));
      }
    }
    if (sql.sees(
        "CREATE OR REPLACE VIEW",
        "CREATE OR REPLACE TEMP VIEW",
        "CREATE OR REPLACE TEMPORARY VIEW")) {
      return Optional.of(replaceView(sql, env));
    }
    return LeadingWith.distribute(sql.fork())
        .or(() -> dynamicPartitions(sql.fork(), env))
        .or(() -> replaceWhere(sql))
        .map(respelled -> Statements.dispatch(env, respelled));
  }

  /** Keeps the old view if the new one is refused. */
  private static TableResult replaceView(Tokens sql, TableEnvironment env) {
    sql.expect("CREATE OR REPLACE");
    boolean temporary = sql.accept("TEMP", "TEMPORARY");
    sql.expect("VIEW");
    List<String> parts = sql.qualifiedName();
    String name = SqlText.qualifiedName(parts);
    String definition = sql.fork().rest();
    if (!temporary) {
      boolean alters = sql.sees("AS") && FlinkTables.exists(env, parts);
      return Dialect.execute(
          env, (alters ? "ALTER" : "CREATE") + " VIEW " + name + " " + definition);
    }
    Tokens names = sql.fork();
    for (names.until("AS"); !names.atEnd(); names.next()) {
      if (Stream.of("FROM", "JOIN").anyMatch(names.peek(-1)::is)
          && names.peek().isName()
          && names.fork().qualifiedName().equals(parts)) {
        throw new DeltaException(
            "The view " + name + " would read itself. Give the new one another name.");
      }
    }
    String trial = SqlText.name("replacement_" + UUID.randomUUID());
    Dialect.execute(env, "CREATE TEMPORARY VIEW " + trial + " " + definition);
    env.dropTemporaryView(trial);
    env.dropTemporaryView(name);
    return Dialect.execute(env, "CREATE TEMPORARY VIEW " + name + " " + definition);
  }

  /**
   * Spark lists partition columns that the query fills, as in {@code PARTITION (dt)}. Flink does
   * not.
   */
  private static Optional<String> dynamicPartitions(Tokens sql, TableEnvironment env) {
    Tokens table = sql.fork();
    String head = sql.until("PARTITION (", "SELECT", "VALUES", "WITH").rest();
    if (!table.accept("INSERT INTO", "INSERT OVERWRITE") || !sql.accept("PARTITION")) {
      return Optional.empty();
    }
    List<String> fixed = new ArrayList<>();
    List<String> dynamic = new ArrayList<>();
    for (Tokens item : sql.parenthesized().commaSeparated()) {
      if (item.peek(1).kind() == Token.Kind.END) {
        dynamic.add(item.name());
      } else {
        fixed.add(item.rest());
      }
    }
    if (dynamic.isEmpty()) {
      return Optional.empty();
    }
    NamedTable target = NamedTable.resolve(env, table.tableName());
    target.log().latestIfExists().ifPresent(latest -> requirePartitionColumns(latest, dynamic));
    String clause = fixed.isEmpty() ? " " : " PARTITION (" + String.join(", ", fixed) + ") ";
    return Optional.of(head + clause + sql.rest());
  }

  private static void requirePartitionColumns(Snapshot table, List<String> names) {
    for (String name : names) {
      if (!table.metadata().isPartitionColumn(name)) {
        throw new DeltaException(
            "Cannot write to %s: `%s` is not among its partition columns, %s."
                .formatted(table.table(), name, table.metadata().partitionColumns()));
      }
    }
  }

  private static Optional<String> replaceWhere(Tokens sql) {
    if (!sql.accept("INSERT INTO")) {
      return Optional.empty();
    }
    String table = sql.until("REPLACE WHERE", "SELECT", "VALUES", "WITH", "(").rest();
    if (!sql.accept("REPLACE WHERE")) {
      return Optional.empty();
    }
    sql.usage("INSERT INTO t REPLACE WHERE condition SELECT ...");
    String option =
        "'replaceWhere' = " + SqlText.string(sql.expression("SELECT", "VALUES", "WITH"));
    return Optional.of(
        "INSERT OVERWRITE " + table + " /*+ OPTIONS(" + option + ") */ " + sql.expression());
  }
}
