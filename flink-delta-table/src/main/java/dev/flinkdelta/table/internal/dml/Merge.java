package dev.flinkdelta.table.internal.dml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.table.internal.change.Operation;
import dev.flinkdelta.table.internal.change.UnforeseenKeyException;
import dev.flinkdelta.table.internal.definition.TypeSyntax;
import dev.flinkdelta.table.internal.dialect.Dialect;
import dev.flinkdelta.table.internal.dml.Clause.When;
import dev.flinkdelta.table.internal.guard.BareNulls;
import dev.flinkdelta.table.internal.guard.Guards;
import dev.flinkdelta.table.internal.sql.FlinkSql;
import dev.flinkdelta.table.internal.sql.RowsResult;
import dev.flinkdelta.table.internal.sql.SqlText;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * A MERGE statement.
 *
 * @param source what may follow FROM in a query
 * @param sourceAlias the source's name in the expressions
 */
public record Merge(
    TargetTable target, String source, String sourceAlias, String condition, List<Clause> clauses) {
  public static final String RESULT_TYPE =
      "ROW<num_affected_rows BIGINT, num_updated_rows BIGINT, num_deleted_rows BIGINT, num_inserted_rows BIGINT>";

  public TableResult execute(TableEnvironment env) {
    return RowsResult.of(TypeSyntax.parse(RESULT_TYPE), List.of(run(env)));
  }

  /** Runs the statement to its end, and returns a row of {@link #RESULT_TYPE}. */
  public Row run(TableEnvironment env) {
    check();
    JsonNode metrics = StatementRun.inBatch(env, target, this::runIn);
    long updated = metrics.path("numTargetRowsUpdated").asLong();
    long deleted = metrics.path("numTargetRowsDeleted").asLong();
    long inserted = metrics.path("numTargetRowsInserted").asLong();
    return Row.of(updated + deleted + inserted, updated, deleted, inserted);
  }

  private JsonNode runIn(TableEnvironment batch, Dialect dialect) {
    String from = BareNulls.cast(batch, dialect.source(source), (at, name) -> typeOf(name));
    ResolvedSchema columns = FlinkSql.query(batch, "SELECT * FROM " + from).getResolvedSchema();
    dialect.with(sourceAlias, columns);
    RowType sourceType = (RowType) columns.toSourceRowDataType().getLogicalType();
    TargetTable written =
        target.evolves()
            ? target.evolvedTo(MergeEvolution.of(this, sourceType, operation(Map.of())))
            : target;
    // The history shows the MERGE as it was typed. Flink is given the rewritten one, "planned".
    Merge planned =
        new Merge(
            written,
            from,
            sourceAlias,
            dialect.expression(condition),
            clauses.stream().map(clause -> clause.respell(dialect)).toList());

    MergeQuery query =
        new MergeQuery(planned, sourceType, new StatementRun(batch, written, operation(Map.of())));
    KeyBounds bounds = KeyBounds.measure(batch, planned, sourceType);
    try {
      return runWith(batch, query, bounds);
    } catch (UnforeseenKeyException e) {
      // Nothing was committed. Without bounds, the source is read only once.
      return runWith(batch, query, KeyBounds.NONE);
    }
  }

  private @Nullable LogicalType typeOf(String column) {
    RowType columns = target.spec().physicalType();
    int index = FlinkTypes.indexOf(columns, column);
    return index < 0 ? null : columns.getTypeAt(index);
  }

  private JsonNode runWith(TableEnvironment batch, MergeQuery query, KeyBounds bounds) {
    StatementRun run = new StatementRun(batch, target, operation(bounds.metrics()));
    try (Guards guards = new Guards(batch, "MERGE", target.ref())) {
      return run.apply(table -> query.sql(table, bounds, guards), query::layout);
    }
  }

  List<Clause> clauses(When when) {
    return clauses.stream().filter(clause -> clause.when() == when).toList();
  }

  String sqlSourceAlias() {
    return SqlText.name(sourceAlias);
  }

  private void check() {
    Operation operation = operation(Map.of());
    if (clauses.isEmpty()) {
      throw operation.refuse(target.ref(), "it has no WHEN clause. Add at least one.");
    } else if (sourceAlias.equalsIgnoreCase(target.alias())) {
      throw operation.refuse(
          target.ref(), "its source is also called `" + sourceAlias + "`. Give one an alias.");
    }
    for (When when : When.values()) {
      List<Clause> group = clauses(when);
      if (group.stream()
          .limit(Math.max(0, group.size() - 1))
          .anyMatch(c -> c.condition() == null)) {
        throw operation.refuse(
            target.ref(), "a " + when + " without a condition hides those after it. Put it last.");
      }
    }
  }

  private Operation operation(Map<String, Long> metrics) {
    Map<String, String> parameters = new HashMap<>();
    parameters.put("predicate", Operation.predicate(condition));
    for (When when : When.values()) {
      ArrayNode list = Json.object().putArray(when.parameter);
      for (Clause clause : clauses(when)) {
        ObjectNode entry = list.addObject();
        if (clause.condition() != null) {
          entry.put("predicate", clause.condition());
        }
        entry.put("actionType", clause.kind().name().toLowerCase(Locale.ROOT));
      }
      parameters.put(when.parameter, Json.write(list));
    }
    return new Operation("MERGE", parameters, metrics);
  }
}
