package dev.flinkdelta.sink.internal.write;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.txn.RetryPolicy;
import dev.flinkdelta.format.internal.write.MemoryBudget;
import dev.flinkdelta.format.internal.write.TableFileWriter;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.rows.internal.commit.ChangeFileWriter;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.sink.internal.plan.SinkPlan;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.table.types.logical.RowType;

/** What the writers of all tables in one subtask share. */
public record WriterContext(
    SinkSpec spec, SinkPlan plan, WriterInitContext flink, MemoryBudget budget) {

  public static WriterContext of(SinkSpec spec, SinkPlan plan, WriterInitContext flink) {
    long bytes = spec.options().get(DeltaOptions.SINK_BUFFER_SIZE).getBytes();
    return new WriterContext(spec, plan, flink, new MemoryBudget(bytes));
  }

  public WriteOptions writeOptions(Metadata table) {
    long fileSize =
        spec.options()
            .getOptional(DeltaOptions.SINK_TARGET_FILE_SIZE)
            .map(MemorySize::getBytes)
            .orElseGet(() -> spec.tuning(TableProperties.TARGET_FILE_SIZE, table));
    return WriteOptions.DEFAULT.withMemoryBudget(budget).withTargetFileSize(fileSize);
  }

  public TableFileWriter fileWriter(
      TableRef table, Metadata metadata, RowType rows, WriteOptions options) {
    return new TableFileWriter(table.storage(), table.root(), withCodec(metadata), rows, options);
  }

  ChangeFileWriter changeFileWriter(TableRef table, Metadata metadata, RowType rows) {
    return new ChangeFileWriter(table, withCodec(metadata), rows, writeOptions(metadata));
  }

  private Metadata withCodec(Metadata table) {
    return table.withProperty(
        TableProperties.CODEC.key(), spec.tuning(TableProperties.CODEC, table));
  }

  public RetryPolicy retries() {
    return DeltaOptions.retryPolicy(spec.options());
  }
}
