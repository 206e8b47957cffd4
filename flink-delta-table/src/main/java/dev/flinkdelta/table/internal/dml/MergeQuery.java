package dev.flinkdelta.table.internal.dml;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.table.internal.change.ChangeLayout;
import dev.flinkdelta.table.internal.change.ClauseEffect;
import dev.flinkdelta.table.internal.dml.Clause.When;
import dev.flinkdelta.table.internal.guard.Guards;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.flink.table.types.logical.RowType;

/**
 * Writes a MERGE as one join, which yields a {@link ChangeLayout} row for each change. The join
 * reads the source once, and an expression is evaluated only for the rows of its own clause.
 */
final class MergeQuery {
  /** NULL where a row has no source; false where its key is outside the {@link KeyBounds}. */
  private static final String FORESEEN = "`$delta_foreseen`";

  /** A column of the query. Clauses share one if they set the same column in the same type. */
  private record Slot(ColumnPath column, String type) {}

  private final Merge merge;
  private final TargetTable target;
  private final List<Clause> clauses;
  private final List<Map<Slot, String>> values = new ArrayList<>();
  private final List<Slot> columns;
  private final UniqueKeys keys;

  MergeQuery(Merge merge, RowType source, StatementRun run) {
    this.merge = merge;
    this.target = merge.target();
    MergeScope scope = new MergeScope(merge, source, run);
    this.clauses = merge.clauses().stream().map(scope::resolve).toList();
    List<Map<ColumnPath, String>> byColumn = new ArrayList<>();
    for (Clause clause : clauses) {
      Map<Slot, String> slots = new LinkedHashMap<>();
      Map<ColumnPath, String> set = new LinkedHashMap<>();
      Assignments.resolve(
              run, requireNonNull(clause.values()), table -> scope.from(clause.when(), table))
          .forEach(
              (path, value) -> {
                slots.put(new Slot(path, value.type()), value.sql());
                set.put(path, value.sql());
              });
      values.add(slots);
      byColumn.add(set);
    }
    this.columns = values.stream().flatMap(set -> set.keySet().stream()).distinct().toList();
    this.keys = new UniqueKeys(merge, source, clauses, byColumn);
  }

  ChangeLayout layout(RowType type) {
    List<ClauseEffect> effects = new ArrayList<>();
    for (int i = 0; i < clauses.size(); i++) {
      Map<ColumnPath, Integer> fields = new HashMap<>();
      values.get(i).keySet().forEach(slot -> fields.put(slot.column(), columns.indexOf(slot)));
      Clause clause = clauses.get(i);
      boolean updatesAll =
          clause.kind() == ClauseEffect.Kind.UPDATE && merge.clauses().get(i).values() == null;
      effects.add(
          new ClauseEffect(
              clause.kind(),
              fields,
              clause.when() == When.NOT_MATCHED_BY_SOURCE,
              updatesAll && target.evolves()));
    }
    // As in Spark, only a plain DELETE may be matched by several source rows.
    boolean mayRepeat =
        merge.clauses(When.MATCHED).stream()
            .allMatch(
                clause -> clause.kind() == ClauseEffect.Kind.DELETE && clause.condition() == null);
    return new ChangeLayout(type, effects, true, mayRepeat, target.schemaChange());
  }

  String sql(String table, KeyBounds bounds, Guards guards) {
    String changes = guards.protect(changes(table, bounds), true);
    if (!keys.mayBeDoubled()) {
      return changes;
    }
    List<String> carried = columns.stream().map(Slot::type).toList();
    return keys.check(changes, carried, table, bounds, guards);
  }

  private String changes(String table, KeyBounds bounds) {
    List<String> select = new ArrayList<>();
    for (Slot column : columns) {
      String none = "CAST(NULL AS " + column.type() + ")";
      select.add(
          byClause(i -> values.get(i).getOrDefault(column, none), none) + " AS v" + select.size());
    }
    select.add(
        "CASE WHEN NOT %s THEN %d ELSE %s END AS effect"
            .formatted(
                foreseen(),
                ChangeLayout.UNFORESEEN_KEY,
                byClause(String::valueOf, "CAST(NULL AS INT)")));
    select.add(target.fileColumn() + " AS old_file");
    select.add(target.positionColumn() + " AS old_position");
    if (keys.mayBeDoubled()) {
      select.addAll(keys.columns(this::byClause));
    }

    boolean allTargets = !merge.clauses(When.NOT_MATCHED_BY_SOURCE).isEmpty();
    // A source row with an unforeseen key must get through, to be noticed.
    boolean allSources = !merge.clauses(When.NOT_MATCHED).isEmpty() || !bounds.isEmpty();
    String join = allSources ? (allTargets ? "FULL" : "LEFT") : (allTargets ? "RIGHT" : "INNER");
    return """
        SELECT * FROM (SELECT %s
        FROM (SELECT *, %s AS %s FROM %s
        ) AS %s %s JOIN (SELECT * FROM %s AS %s WHERE %s) AS %s
        ON (%s
        )) WHERE effect IS NOT NULL"""
        .formatted(
            String.join(",\n", select),
            bounds.sourceIsWithin(),
            FORESEEN,
            merge.source(),
            merge.sqlSourceAlias(),
            join,
            table,
            target.sqlAlias(),
            targetFilter(bounds),
            target.sqlAlias(),
            merge.condition());
  }

  /** Holds for the rows that a source row may match or a clause for the others may change. */
  private String targetFilter(KeyBounds bounds) {
    StringBuilder filter = new StringBuilder(bounds.targetIsWithin());
    for (Clause clause : clauses) {
      if (clause.when() == When.NOT_MATCHED_BY_SOURCE) {
        if (clause.condition() == null || bounds.isEmpty()) {
          return "TRUE";
        }
        filter.append(" OR (").append(clause.condition()).append("\n)");
      }
    }
    return filter.toString();
  }

  private String foreseen() {
    return merge.sqlSourceAlias() + "." + FORESEEN;
  }

  /** Returns the expression that gives the value of a row's first fitting clause. */
  private String byClause(IntFunction<String> value, String none) {
    return "CASE WHEN %s IS NULL THEN %s WHEN %s IS NULL THEN %s ELSE %s END"
        .formatted(
            target.positionColumn(),
            firstFitting(When.NOT_MATCHED, value, none),
            foreseen(),
            firstFitting(When.NOT_MATCHED_BY_SOURCE, value, none),
            firstFitting(When.MATCHED, value, none));
  }

  private String firstFitting(When when, IntFunction<String> value, String none) {
    StringBuilder branches = new StringBuilder();
    String otherwise = none;
    for (int i = 0; i < clauses.size(); i++) {
      Clause clause = clauses.get(i);
      if (clause.when() == when && clause.condition() == null) {
        otherwise = value.apply(i);
      } else if (clause.when() == when) {
        branches
            .append(" WHEN (")
            .append(clause.condition())
            .append("\n) THEN ")
            .append(value.apply(i));
      }
    }
    return branches.isEmpty() ? otherwise : "CASE" + branches + " ELSE " + otherwise + " END";
  }
}
