package dev.flinkdelta.table.internal.dml;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.table.internal.change.ChangeLayout;
import dev.flinkdelta.table.internal.change.ClauseEffect;
import dev.flinkdelta.table.internal.change.Operation;
import dev.flinkdelta.table.internal.change.PartitionDelete;
import dev.flinkdelta.table.internal.guard.Guards;
import dev.flinkdelta.table.internal.sql.RowsResult;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** UPDATE and DELETE, run to their end, with Spark's result. */
public final class UpdateAndDelete {
  private UpdateAndDelete() {}

  public static TableResult delete(
      TableEnvironment env, TargetTable target, @Nullable String condition) {
    Operation operation = Operation.of("DELETE", condition);
    if (condition == null) {
      return affected(
          StatementRun.untilNoConflict(
                  target,
                  read -> PartitionDelete.run(read, target.spec(), Predicate.TRUE, operation))
              .orElse(null));
    }
    // Use Flink's own DELETE only for a condition on partitions, which it can push down to us. It
    // fails on fields of structs and on some correlated subqueries, and has no guards.
    JsonNode metrics =
        StatementRun.inBatch(
            env,
            target,
            (batch, dialect) -> {
              StatementRun run = new StatementRun(batch, target, operation);
              String where = dialect.expression(condition);
              return namesOnlyPartitions(where, target)
                      && !run.needsGuards(table -> "SELECT 1" + from(table, target, where))
                  ? run.delete(table -> "DELETE" + from(table, target, where))
                  : select(run, ClauseEffect.DELETE, List.of(), where);
            });
    return affected(metrics, "numDeletedRows");
  }

  public static TableResult update(
      TableEnvironment env, TargetTable target, List<Assignment> set, @Nullable String condition) {
    Operation operation = Operation.of("UPDATE", condition);
    if (set.isEmpty()) {
      throw operation.refuse(target.ref(), "it sets no column. Name at least one.");
    }
    JsonNode metrics =
        StatementRun.inBatch(
            env,
            target,
            (batch, dialect) ->
                update(
                    new StatementRun(batch, target, operation),
                    Assignment.respell(set, dialect),
                    condition == null ? "TRUE" : dialect.expression(condition)));
    return affected(metrics, "numUpdatedRows");
  }

  private static JsonNode update(StatementRun run, List<Assignment> set, String condition) {
    TargetTable target = run.target();
    Map<ColumnPath, Assignments.NewValue> values = Assignments.resolve(run, set, target::aliased);
    Assignments.checkKeyStays(
        target.spec(), target.snapshot().metadata(), values.keySet(), run.operation());
    Map<ColumnPath, Integer> fields = new HashMap<>();
    values.keySet().forEach(path -> fields.put(path, fields.size()));
    return select(
        run,
        new ClauseEffect(ClauseEffect.Kind.UPDATE, fields, false),
        values.values().stream().map(Assignments.NewValue::sql).toList(),
        condition);
  }

  private static JsonNode select(
      StatementRun run, ClauseEffect effect, Collection<String> values, String condition) {
    List<String> columns = new ArrayList<>(values);
    columns.add(run.target().fileColumn());
    columns.add(run.target().positionColumn());
    String select = "SELECT " + String.join(", ", columns);
    try (Guards guards = new Guards(run.batch(), run.operation().name(), run.target().ref())) {
      return run.apply(
          table -> guards.protect(select + from(table, run.target(), condition), true),
          type -> new ChangeLayout(type, List.of(effect), false, false));
    }
  }

  private static String from(String table, TargetTable target, String condition) {
    return " FROM %s WHERE (%s\n)".formatted(target.aliased(table), condition);
  }

  private static boolean namesOnlyPartitions(String condition, TargetTable target) {
    for (Tokens sql = Tokens.of(condition); !sql.atEnd(); sql.next()) {
      String name = sql.peek().value();
      boolean isColumn =
          sql.peek().isName()
              && target.spec().schema().getColumn(name).isPresent()
              && !(name.equals(target.alias()) && sql.peek(1).is("."));
      if (sql.sees("SELECT")
          || (isColumn && !target.snapshot().metadata().isPartitionColumn(name))) {
        return false;
      }
    }
    return true;
  }

  /** The count is NULL if it is unknown, as for whole files that have no statistics. */
  private static TableResult affected(JsonNode metrics, String name) {
    return affected(metrics.isNull() || metrics.has(name) ? metrics.path(name).asLong() : null);
  }

  private static TableResult affected(@Nullable Long rows) {
    return RowsResult.of(
        DataTypes.ROW(DataTypes.FIELD("num_affected_rows", DataTypes.BIGINT())),
        List.of(Row.of(rows)));
  }
}
