package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.table.internal.alter.TableEditor;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.RowsResult;
import dev.flinkdelta.table.internal.sql.Statement;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;

/** {@code COMMENT ON TABLE t IS 'text'} and {@code COMMENT ON COLUMN t.c IS 'text'}. */
final class CommentStatement implements Statement {
  @Override
  public Optional<TableResult> tryExecute(Tokens sql, TableEnvironment env) {
    if (!sql.accept("COMMENT ON")) {
      return Optional.empty();
    }
    sql.usage("COMMENT ON TABLE t IS 'text', or COMMENT ON COLUMN t.c IS 'text'");
    boolean onColumn = sql.sees("COLUMN");
    sql.expect("TABLE", "COLUMN");
    List<String> name = sql.qualifiedName();
    if (onColumn && name.size() == 1) {
      throw sql.expected("a dot and the column");
    }
    sql.expect("IS");
    String comment = sql.accept("NULL") ? null : sql.string();
    sql.expectEnd();
    List<String> table = onColumn ? name.subList(0, name.size() - 1) : name;
    TableEditor.alter(
        Session.of(env),
        NamedTable.resolve(env, table).ref(),
        editor -> {
          if (onColumn) {
            editor.columns().comment(ColumnPath.of(name.get(name.size() - 1)), comment);
          } else {
            editor.comment(comment);
          }
        });
    return Optional.of(RowsResult.ok());
  }
}
