package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.internal.source.ExplainStatement;
import dev.flinkdelta.table.internal.sql.Lexer;
import dev.flinkdelta.table.internal.sql.Statement;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.ValidationException;

/** Sends each statement to whoever understands it. A new kind is one more line in the list. */
public final class Statements {
  private static final List<Statement> KINDS =
      List.of(
          new AlterTableStatement(),
          new CommentStatement(),
          new ConvertStatement(),
          new CreateTableStatement(),
          new DescribeStatement(),
          new DmlStatement(),
          new DropTableStatement(),
          new ExplainStatement(),
          new OptimizeStatement(),
          new RestoreStatement(),
          new VacuumStatement(),
          new SparkSpellings(),
          new TruncateStatement());

  private Statements() {}

  public static TableResult execute(TableEnvironment env, String sql) {
    return dispatch(env, TableReferences.rewrite(env, sql));
  }

  static TableResult dispatch(TableEnvironment env, String sql) {
    Tokens tokens = Tokens.of(sql);
    for (Statement kind : KINDS) {
      Optional<TableResult> result = kind.tryExecute(tokens.fork(), env);
      if (result.isPresent()) {
        return result.get();
      }
    }
    try {
      return env.executeSql(ValuesLiterals.rewrite(env, sql));
    } catch (ValidationException e) {
      throw withSchemaAdvice(e, sql);
    }
  }

  /** The planner holds a query to the table's columns before the sink sees any option. */
  private static RuntimeException withSchemaAdvice(ValidationException failure, String sql) {
    boolean asksForNewSchema =
        Lexer.tokenize(sql).stream()
            .filter(token -> token.kind() == Token.Kind.HINT)
            .anyMatch(hint -> hint.value().matches("(?is).*(merge|overwrite)Schema.*"));
    if (!asksForNewSchema || !String.valueOf(failure.getMessage()).contains("do not match")) {
      return failure;
    }
    return new DeltaException(
        failure.getMessage()
            + "\nA hint cannot change the columns that Flink expects. Use ALTER TABLE or REPLACE"
            + " TABLE AS, or set the option on a table that declares the new columns and the same"
            + " 'table-path'.");
  }
}
