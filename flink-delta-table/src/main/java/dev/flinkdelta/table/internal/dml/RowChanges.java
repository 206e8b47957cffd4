package dev.flinkdelta.table.internal.dml;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.table.internal.change.ChangeLayout;
import dev.flinkdelta.table.internal.change.Effect;
import dev.flinkdelta.table.internal.change.Operation;
import dev.flinkdelta.table.internal.change.PartitionDelete;
import dev.flinkdelta.table.internal.sql.RowsResult;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** UPDATE and DELETE, run to their end, with Spark's result. */
public final class RowChanges {
  private RowChanges() {}

  public static TableResult delete(
      TableEnvironment env, Target target, @Nullable String condition) {
    Operation operation = Operation.of("DELETE", condition);
    if (condition == null) {
      return affected(
          PartitionDelete.run(target.snapshot(), target.spec(), Predicate.TRUE, operation)
              .orElse(null));
    }
    JsonNode metrics =
        StatementRun.inBatch(
            env,
            batch ->
                new StatementRun(batch, target, operation)
                    .delete(table -> "DELETE" + from(table, target, condition)));
    return affected(metrics, "numDeletedRows");
  }

  public static TableResult update(
      TableEnvironment env, Target target, List<Assignment> set, @Nullable String condition) {
    Operation operation = Operation.of("UPDATE", condition);
    if (set.isEmpty()) {
      throw operation.refuse(target.ref(), "it sets no column. Name at least one.");
    }
    Map<ColumnPath, Integer> fields = new HashMap<>();
    List<String> select = new ArrayList<>();
    Assignments.resolve(target, set, operation)
        .forEach(
            (path, value) -> {
              fields.put(path, select.size());
              select.add(value);
            });
    Assignments.checkKeyStays(target.spec(), fields.keySet(), operation);
    select.add(target.fileColumn());
    select.add(target.positionColumn());
    List<Effect> effects = List.of(new Effect(Effect.Kind.UPDATE, fields, false));
    JsonNode metrics =
        StatementRun.inBatch(
            env,
            batch ->
                new StatementRun(batch, target, operation)
                    .apply(
                        table ->
                            "SELECT " + String.join(", ", select) + from(table, target, condition),
                        type -> new ChangeLayout(type, effects, false, false)));
    return affected(metrics, "numUpdatedRows");
  }

  private static String from(String table, Target target, @Nullable String condition) {
    return " FROM %s AS %s WHERE (%s\n)"
        .formatted(table, target.sqlAlias(), condition == null ? "TRUE" : condition);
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
