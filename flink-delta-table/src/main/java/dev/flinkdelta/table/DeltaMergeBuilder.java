package dev.flinkdelta.table;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.internal.change.ClauseEffect.Kind;
import dev.flinkdelta.table.internal.dml.Assignment;
import dev.flinkdelta.table.internal.dml.Clause;
import dev.flinkdelta.table.internal.dml.Clause.When;
import dev.flinkdelta.table.internal.dml.Merge;
import dev.flinkdelta.table.internal.dml.TargetTable;
import dev.flinkdelta.table.internal.session.Failures;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.internal.sql.SqlText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.annotation.Public;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.jspecify.annotations.Nullable;

/**
 * Describes a MERGE. Conditions and values are Flink SQL, in which the table is {@code t} and the
 * source is {@code s}. A row takes the first clause that fits it.
 *
 * <pre>{@code
 * customers.merge(changes, "t.id = s.id")
 *     .whenMatched("s.gone").delete()
 *     .whenMatched().updateAll()
 *     .whenNotMatched().insert(Map.of("id", "s.id", "name", "UPPER(s.name)"))
 *     .execute();
 * }</pre>
 */
@Public
public final class DeltaMergeBuilder {
  private final TableEnvironment env;
  private final List<String> table;
  private final Table source;
  private final String joinCondition;
  private final List<Clause> clauses = new ArrayList<>();
  private final Map<String, String> options = new HashMap<>();
  private boolean evolves;

  DeltaMergeBuilder(TableEnvironment env, List<String> table, Table source, String joinCondition) {
    this.env = env;
    this.table = table;
    this.source = source;
    this.joinCondition = joinCondition;
  }

  /**
   * Starts a clause for the table's rows that a source row matches.
   *
   * @return the choice of what to do with those rows
   */
  public Matched whenMatched() {
    return new Matched(null);
  }

  /**
   * Starts a clause for the matched rows for which a condition holds.
   *
   * @param condition may name columns of {@code t} and of {@code s}
   * @return the choice of what to do with those rows
   */
  public Matched whenMatched(String condition) {
    return new Matched(condition);
  }

  /**
   * Starts a clause for the source's rows that match no row of the table.
   *
   * @return the choice of what to do with those rows
   */
  public NotMatched whenNotMatched() {
    return new NotMatched(null);
  }

  /**
   * Starts a clause for the source's unmatched rows for which a condition holds.
   *
   * @param condition may name columns of {@code s}
   * @return the choice of what to do with those rows
   */
  public NotMatched whenNotMatched(String condition) {
    return new NotMatched(condition);
  }

  /**
   * Starts a clause for the table's rows that no source row matches.
   *
   * @return the choice of what to do with those rows
   */
  public NotMatchedBySource whenNotMatchedBySource() {
    return new NotMatchedBySource(null);
  }

  /**
   * Starts a clause for the table's unmatched rows for which a condition holds.
   *
   * @param condition may name columns of {@code t}
   * @return the choice of what to do with those rows
   */
  public NotMatchedBySource whenNotMatchedBySource(String condition) {
    return new NotMatchedBySource(condition);
  }

  /**
   * Sets a write option, such as {@code sink.isolation-level} or {@code userMetadata}.
   *
   * @param key the option's name in SQL
   * @param value its value as text
   * @return this builder
   */
  public DeltaMergeBuilder option(String key, String value) {
    options.put(key, value);
    return this;
  }

  /**
   * Lets the MERGE add the source's columns and fields that its clauses set, and widen types if the
   * table has {@code delta.enableTypeWidening}. The rows and the schema change in one commit.
   *
   * @return this builder
   */
  public DeltaMergeBuilder withSchemaEvolution() {
    evolves = true;
    return this;
  }

  /**
   * Runs the MERGE to its end, and commits its changes as one version.
   *
   * @return one row with {@code num_affected_rows}, {@code num_updated_rows}, {@code
   *     num_deleted_rows} and {@code num_inserted_rows}
   * @throws dev.flinkdelta.core.ConcurrentCommitException if another writer's commit conflicts with
   *     this one
   * @throws DeltaException if the clauses do not fit the table, several source rows would update
   *     one row, or a new row breaks a constraint
   */
  public TableResult execute() {
    String view = SqlText.name("delta_source_" + UUID.randomUUID());
    env.createTemporaryView(view, source);
    try {
      return Failures.plainly(
          () -> {
            TargetTable target = TargetTable.of(env, NamedTable.resolve(env, table), options, "t");
            return new Merge(
                    evolves ? target.withSchemaEvolution() : target,
                    view,
                    "s",
                    joinCondition,
                    List.copyOf(clauses))
                .execute(env);
          });
    } finally {
      env.dropTemporaryView(view);
    }
  }

  private DeltaMergeBuilder add(
      When when, @Nullable String condition, Kind kind, @Nullable Map<String, String> values) {
    clauses.add(
        new Clause(when, condition, kind, values == null ? null : Assignment.allOf(values)));
    return this;
  }

  /** The choices for a matched row. */
  @Public
  public final class Matched {
    private final @Nullable String condition;

    private Matched(@Nullable String condition) {
      this.condition = condition;
    }

    /**
     * Sets columns, or fields such as {@code address.city}, to expressions.
     *
     * @param values an expression in Flink SQL for each column to set, such as {@code s.name}
     * @return the builder of the MERGE, for the next clause
     */
    public DeltaMergeBuilder update(Map<String, String> values) {
      return add(When.MATCHED, condition, Kind.UPDATE, values);
    }

    /**
     * Sets every column to the source's column of the same name.
     *
     * @return the builder of the MERGE, for the next clause
     */
    public DeltaMergeBuilder updateAll() {
      return add(When.MATCHED, condition, Kind.UPDATE, null);
    }

    /**
     * Deletes the row.
     *
     * @return the builder of the MERGE, for the next clause
     */
    public DeltaMergeBuilder delete() {
      return add(When.MATCHED, condition, Kind.DELETE, Map.of());
    }
  }

  /** The choices for a source row without a match. */
  @Public
  public final class NotMatched {
    private final @Nullable String condition;

    private NotMatched(@Nullable String condition) {
      this.condition = condition;
    }

    /**
     * Inserts a row of these expressions. Other columns get their default, or NULL.
     *
     * @param values an expression in Flink SQL for each column to fill, such as {@code s.id}
     * @return the builder of the MERGE, for the next clause
     */
    public DeltaMergeBuilder insert(Map<String, String> values) {
      return add(When.NOT_MATCHED, condition, Kind.INSERT, values);
    }

    /**
     * Inserts a row with the source's columns of the same names.
     *
     * @return the builder of the MERGE, for the next clause
     */
    public DeltaMergeBuilder insertAll() {
      return add(When.NOT_MATCHED, condition, Kind.INSERT, null);
    }
  }

  /** The choices for a row of the table without a match. */
  @Public
  public final class NotMatchedBySource {
    private final @Nullable String condition;

    private NotMatchedBySource(@Nullable String condition) {
      this.condition = condition;
    }

    /**
     * Sets columns to expressions of the row's own values.
     *
     * @param values an expression in Flink SQL for each column to set, which cannot name {@code s}
     * @return the builder of the MERGE, for the next clause
     */
    public DeltaMergeBuilder update(Map<String, String> values) {
      return add(When.NOT_MATCHED_BY_SOURCE, condition, Kind.UPDATE, values);
    }

    /**
     * Deletes the row.
     *
     * @return the builder of the MERGE, for the next clause
     */
    public DeltaMergeBuilder delete() {
      return add(When.NOT_MATCHED_BY_SOURCE, condition, Kind.DELETE, Map.of());
    }
  }
}
