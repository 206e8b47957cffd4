package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.internal.dialect.Dialect;
import dev.flinkdelta.table.internal.flink.FlinkTexts;
import dev.flinkdelta.table.internal.source.ExplainStatement;
import dev.flinkdelta.table.internal.source.PlannerPruning;
import dev.flinkdelta.table.internal.sql.ErrorPositions;
import dev.flinkdelta.table.internal.sql.Lexer;
import dev.flinkdelta.table.internal.sql.NestingLimits;
import dev.flinkdelta.table.internal.sql.Statement;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.api.SqlParserException;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.ValidationException;

/** Sends each statement to whoever understands it. A new kind is one more line in the list. */
public final class Statements {
  static final List<Statement> KINDS =
      List.of(
          new AlterTableStatement(),
          new CloneStatement(),
          new CommentStatement(),
          new ConvertStatement(),
          new CopyIntoStatement(),
          new CreateTableStatement(),
          new DescribeStatement(),
          new DmlStatement(),
          new DropTableStatement(),
          new FsckStatement(),
          new GenerateStatement(),
          new HiddenSecrets(),
          new OptimizeStatement(),
          new ReorgStatement(),
          new RestoreStatement(),
          new VacuumStatement(),
          new SparkSpellings(),
          new TruncateStatement());

  private Statements() {}

  public static TableResult execute(TableEnvironment env, String sql) {
    NestingLimits.check(sql);
    try {
      String text =
          InsertedDefaults.rewrite(env, TableReferences.rewrite(env, Lexer.withPlainSpaces(sql)));
      return PlannerPruning.during(text, () -> dispatch(env, text));
    } catch (RuntimeException e) {
      throw ErrorPositions.relocate(e, sql);
    }
  }

  static TableResult dispatch(TableEnvironment env, String sql) {
    Tokens tokens = Tokens.of(sql);
    for (Statement kind : KINDS) {
      Optional<TableResult> result = kind.tryExecute(tokens.fork(), env);
      if (result.isPresent()) {
        return result.get();
      }
    }
    try (Dialect dialect = new Dialect(env)) {
      return executeInFlink(env, dialect.statement(sql));
    } catch (SqlParserException e) {
      throw UnknownStatements.explain(sql, e);
    } catch (ValidationException e) {
      throw withSchemaAdvice(e, sql);
    }
  }

  /** Runs a statement that is in Flink's own spelling by now. */
  private static TableResult executeInFlink(TableEnvironment env, String sql) {
    return new ExplainStatement()
        .tryExecute(Tokens.of(sql), env)
        .orElseGet(() -> CheckedInsert.execute(env, sql));
  }

  /** The planner holds a query to the table's columns before the sink sees any option. */
  private static RuntimeException withSchemaAdvice(ValidationException failure, String sql) {
    boolean asksForNewSchema =
        Lexer.tokenize(sql).stream()
            .filter(token -> token.kind() == Token.Kind.HINT)
            .anyMatch(hint -> hint.value().matches("(?is).*(merge|overwrite)Schema.*"));
    if (!asksForNewSchema || !FlinkTexts.isColumnMismatch(failure)) {
      return failure;
    }
    return new DeltaException(
        failure.getMessage()
            + "\nA hint cannot change the columns that Flink expects. Use ALTER TABLE or REPLACE"
            + " TABLE AS, or set the option on a table that declares the new columns and the same"
            + " 'table-path'.");
  }
}
