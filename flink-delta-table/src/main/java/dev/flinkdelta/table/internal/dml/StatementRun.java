package dev.flinkdelta.table.internal.dml;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.ConcurrentAppendException;
import dev.flinkdelta.core.ConcurrentDeleteDeleteException;
import dev.flinkdelta.core.ConcurrentDeleteReadException;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.schema.IdentityMarks;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.table.internal.change.ChangeLayout;
import dev.flinkdelta.table.internal.change.Operation;
import dev.flinkdelta.table.internal.dialect.Dialect;
import dev.flinkdelta.table.internal.dml.ChangeTableFactory.Planned;
import dev.flinkdelta.table.internal.flink.FlinkTexts;
import dev.flinkdelta.table.internal.guard.Guards;
import dev.flinkdelta.table.internal.session.Failures;
import dev.flinkdelta.table.internal.source.PlannerPruning;
import dev.flinkdelta.table.internal.sql.FlinkSql;
import dev.flinkdelta.table.internal.sql.SqlText;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.types.logical.RowType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Plans a statement over a temporary stand-in for its target, and waits for its job. */
record StatementRun(TableEnvironment batch, TargetTable target, Operation operation) {
  private static final Logger LOG = LoggerFactory.getLogger(StatementRun.class);

  /**
   * Runs an action with the batch environment for a session, and the dialect for the user's text.
   */
  static <T> T inBatch(
      TableEnvironment env, TargetTable target, BiFunction<TableEnvironment, Dialect, T> action) {
    TableEnvironment batch = BatchSessions.of(env);
    try (Dialect dialect = new Dialect(batch)) {
      return action.apply(batch, dialect.with(target.alias(), target.spec().schema()));
    } catch (ValidationException e) {
      if (batch == env || !FlinkTexts.isUnknownObject(e)) {
        throw Failures.unwrap(e);
      }
      throw new DeltaException(
          e.getMessage()
              + ". UPDATE, DELETE and MERGE are batch jobs, which cannot see the temporary tables and functions of a streaming session. To use those, set 'execution.runtime-mode' = 'batch'.",
          e);
    }
  }

  /** Runs Flink's own DELETE, and returns the metrics of its commit. */
  JsonNode delete(Function<String, String> sqlForTable) {
    return run(sqlForTable, sql -> FlinkSql.execute(batch, sql));
  }

  /** Applies the rows of a query, and returns the metrics of the commit. */
  JsonNode apply(Function<String, String> sqlForTable, Function<RowType, ChangeLayout> layout) {
    return run(
        sqlForTable,
        sql -> {
          Table changes = FlinkSql.query(batch, sql);
          return ChangeTableFactory.with(
              new Planned(target.spec(), operation, layout.apply(typeOf(changes))),
              sink -> changes.executeInsert(sink.build()));
        });
  }

  /** Tells whether a query has something to guard, such as a number that may overflow. */
  boolean needsGuards(Function<String, String> sqlForTable) {
    try (Guards guards = new Guards(batch, operation.name(), target.ref())) {
      return withStandIn(
          table -> {
            String sql = sqlForTable.apply(table);
            return !guards.protect(sql, true).equals(sql);
          });
    }
  }

  /** Returns the columns of a query, which is checked but not run. */
  RowType describe(Function<String, String> sqlForTable) {
    return withStandIn(table -> typeOf(FlinkSql.query(batch, sqlForTable.apply(table))));
  }

  private static RowType typeOf(Table query) {
    return (RowType) query.getResolvedSchema().toPhysicalRowDataType().getLogicalType();
  }

  private JsonNode run(Function<String, String> sqlForTable, Function<String, TableResult> submit) {
    Function<String, TableResult> submitForTable =
        sqlForTable.andThen(sql -> PlannerPruning.during(sql, () -> submit.apply(sql)));
    return untilNoConflict(
        target,
        snapshot -> {
          await(withStandIn(submitForTable));
          return committedMetrics();
        });
  }

  /**
   * Runs a statement, and runs it again on the newest version if it lost to a change of rows. It
   * has then committed nothing. After a change of the schema or the properties it may mean
   * something else, so that is left to the user.
   */
  static <T> T untilNoConflict(TargetTable target, Function<Snapshot, T> statement) {
    int reruns =
        Configuration.fromMap(target.spec().options()).get(DeltaOptions.STATEMENT_MAX_RERUNS);
    for (Snapshot read = target.snapshot(); ; reruns--) {
      try {
        return statement.apply(read);
      } catch (RuntimeException e) {
        RuntimeException cause = Failures.unwrap(e);
        if (reruns <= 0
            || !(cause instanceof ConcurrentAppendException
                || cause instanceof ConcurrentDeleteReadException
                || cause instanceof ConcurrentDeleteDeleteException)) {
          throw e;
        }
        read = read.log().advance(read);
        if (!IdentityMarks.onlyAdvanced(target.snapshot().metadata(), read.metadata())) {
          throw e;
        }
        LOG.info("A statement runs again. {}", cause.getMessage());
      }
    }
  }

  private <T> T withStandIn(Function<String, T> action) {
    String name = SqlText.name("delta_target_" + UUID.randomUUID());
    // Leave out the primary key. Delta does not enforce it, but the optimizer would rely on it.
    ResolvedSchema columns = ResolvedSchema.of(target.spec().schema().getColumns());
    Schema schema = Schema.newBuilder().fromResolvedSchema(columns).build();
    return ChangeTableFactory.with(
        new Planned(target.spec(), operation, null),
        table -> {
          String[] partitions = target.spec().partitionKeys().toArray(String[]::new);
          batch.createTemporaryTable(name, table.schema(schema).partitionedBy(partitions).build());
          try {
            return action.apply(name);
          } finally {
            batch.dropTemporaryTable(name);
          }
        });
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Whoever interrupted does not want to wait.
  private static void await(TableResult job) {
    try {
      job.await();
    } catch (InterruptedException e) {
      job.getJobClient().ifPresent(client -> client.cancel());
      throw Failures.unwrap(e);
    } catch (ExecutionException e) {
      throw Failures.unwrap(e);
    }
  }

  /** Returns a JSON null if no row changed, and so nothing was committed. */
  private JsonNode committedMetrics() {
    DeltaLog log = target.snapshot().log();
    for (long version = target.snapshot().version() + 1; ; version++) {
      Optional<Commit> commit = log.commitHeader(version);
      if (commit.isEmpty()) {
        return Json.object().nullNode();
      } else if (operation.commitId().equals(commit.get().info().txnId())) {
        return commit.get().info().json().path("operationMetrics");
      }
    }
  }
}
