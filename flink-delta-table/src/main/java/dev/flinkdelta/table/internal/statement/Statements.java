package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.table.internal.source.ExplainStatement;
import dev.flinkdelta.table.internal.sql.Statement;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;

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
    return env.executeSql(ValuesLiterals.rewrite(env, sql));
  }
}
