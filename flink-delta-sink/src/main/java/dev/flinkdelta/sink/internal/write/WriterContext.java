package dev.flinkdelta.sink.internal.write;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.txn.RetryPolicy;
import dev.flinkdelta.format.internal.write.MemoryBudget;
import dev.flinkdelta.format.internal.write.TableFileWriter;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.rows.internal.commit.ChangeFileWriter;
import dev.flinkdelta.rows.internal.enforce.IdentityValues;
import dev.flinkdelta.rows.internal.enforce.InterleavedIdentities;
import dev.flinkdelta.rows.internal.enforce.ReservedIdentities;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.rows.internal.store.PagePool;
import dev.flinkdelta.sink.internal.plan.SinkPlan;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.state.WriteBasis;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.table.types.logical.RowType;

/** What the writers of all tables in one subtask share. */
public record WriterContext(
    SinkSpec spec,
    SinkPlan plan,
    WriterInitContext flink,
    MemoryBudget budget,
    BadRows badRows,
    PagePool pages) {

  public static WriterContext of(SinkSpec spec, SinkPlan plan, WriterInitContext flink) {
    long bytes = spec.options().get(DeltaOptions.SINK_BUFFER_SIZE).getBytes();
    return new WriterContext(
        spec,
        plan,
        flink,
        new MemoryBudget(bytes),
        new BadRows(flink.metricGroup().getNumRecordsSendErrorsCounter()),
        PagePool.of(spec.options()));
  }

  /** Returns the context of one of many tables, which shares all but its settings. */
  WriterContext forTable(SinkSpec ownSpec, SinkPlan ownPlan) {
    return new WriterContext(ownSpec, ownPlan, flink, budget, badRows, pages);
  }

  public WriteOptions writeOptions(Metadata table) {
    return WriteOptions.DEFAULT
        .withMemoryBudget(budget)
        .withTargetFileSize(spec.targetFileSize(table));
  }

  public TableFileWriter fileWriter(
      TableRef table, Metadata metadata, RowType rows, WriteOptions options) {
    return new TableFileWriter(
        table.storage(), table.root(), spec.withFileSettings(metadata), rows, options);
  }

  ChangeFileWriter changeFileWriter(TableRef table, Metadata metadata, RowType rows) {
    return new ChangeFileWriter(
        table, spec.withFileSettings(metadata), rows, writeOptions(metadata));
  }

  /** Returns where this writer gets the identity values of rows that it writes on a basis. */
  public IdentityValues identities(TableRef table, WriteBasis basis) {
    UpsertKey key = plan.key();
    if (key != null) {
      return IdentityValues.ofUpserts(table, key.columns());
    } else if (basis.change() != WriteBasis.SchemaChange.REPLACE) {
      return new ReservedIdentities(table, basis.metadata(), retries(), plan.endless());
    }
    TaskInfo task = flink.getTaskInfo();
    return new InterleavedIdentities(
        table,
        task.getIndexOfThisSubtask(),
        task.getNumberOfParallelSubtasks(),
        flink.getRestoredCheckpointId().orElse(0));
  }

  public RetryPolicy retries() {
    return DeltaOptions.retryPolicy(spec.options());
  }
}
