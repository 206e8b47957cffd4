package dev.flinkdelta.table.internal.procedure;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.internal.dml.Clause;
import dev.flinkdelta.table.internal.dml.Merge;
import dev.flinkdelta.table.internal.dml.TargetTable;
import dev.flinkdelta.table.internal.flink.FlinkTexts;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.internal.session.PathCatalog;
import dev.flinkdelta.table.internal.sql.SqlText;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** {@code CALL sys.merge_into('db.t', 'db.s', 't.id = s.id', 'WHEN MATCHED THEN DELETE')}. */
public final class MergeProcedure implements Procedure {
  private final TableResolver tables;

  MergeProcedure(TableResolver tables) {
    this.tables = tables;
  }

  @ProcedureHint(
      argument = {
        @ArgumentHint(name = "table", type = @DataTypeHint("STRING")),
        @ArgumentHint(name = "source", type = @DataTypeHint("STRING")),
        @ArgumentHint(name = "condition", type = @DataTypeHint("STRING")),
        @ArgumentHint(name = "clauses", type = @DataTypeHint("STRING"))
      },
      output = @DataTypeHint(Merge.RESULT_TYPE))
  public Row[] call(
      ProcedureContext context,
      @Nullable String table,
      @Nullable String source,
      @Nullable String condition,
      @Nullable String clauses) {
    if (table == null || source == null || condition == null || clauses == null) {
      throw new DeltaException(
          "sys.merge_into needs a table, a source, a condition and clauses. None may be NULL.");
    }
    List<Clause> parsed =
        Clause.parseAll(
            Tokens.of(clauses)
                .usage("WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"));
    TableEnvironment env = tables.batchSession(context);
    TargetTable target =
        TargetTable.of(env, NamedTable.resolve(env, NamedTable.parseName(table)), Map.of(), "t");
    String rows = from(env, source);
    try {
      return new Row[] {new Merge(target, rows, "s", condition, parsed).run(env)};
    } catch (ValidationException e) {
      if (!FlinkTexts.isUnknownObject(e)) {
        throw e;
      }
      throw new DeltaException(
          "Cannot run sys.merge_into on %s: %s. Flink shows a procedure only its own catalog, %s, and no temporary table, view or function. Create the source in that catalog without TEMPORARY, or run MERGE INTO through DeltaSql or the flink-delta command."
              .formatted(table, e.getMessage(), tables.catalogName()),
          e);
    }
  }

  private static String from(TableEnvironment env, String source) {
    return Tokens.of(source).sees("SELECT", "WITH", "(")
        ? "(" + source + "\n)"
        : SqlText.qualifiedName(PathCatalog.qualify(env, NamedTable.parseName(source)));
  }
}
