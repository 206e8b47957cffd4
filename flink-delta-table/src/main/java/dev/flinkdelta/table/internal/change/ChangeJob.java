package dev.flinkdelta.table.internal.change;

import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.rows.internal.files.VectorUpdates;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.table.internal.TableSpec;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.data.RowData;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The batch job that applies changed rows to a table.
 *
 * <pre>
 * query ─────┬─► sort by file and position ─► apply (N) ─► commit (1)
 * file list ─┘
 * </pre>
 *
 * <p>Tasks only create files under new names, and report them over an exchange that hides failed
 * attempts. So any task can be retried, and the table changes in one commit or not at all.
 */
public final class ChangeJob {
  private static final Logger LOG = LoggerFactory.getLogger(ChangeJob.class);
  private static final TypeInformation<byte[]> REPORTS =
      PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO;

  private ChangeJob() {}

  /** Ends a query in the operators that write and commit its changes. */
  public static DataStreamSink<?> attach(
      DataStream<RowData> changes, TableSpec table, Operation operation, ChangeLayout layout) {
    ChangePlan plan = plan(changes, table, operation, layout);
    StreamExecutionEnvironment env = changes.getExecutionEnvironment();
    TypeInformation<RowData> sorted = SortRecords.type(layout);
    WatermarkStrategy<RowData> byPosition =
        WatermarkStrategy.<RowData>noWatermarks().withTimestampAssigner(new SortRecords.Order());
    DataStream<RowData> files =
        env.fromData(0)
            .name("Start")
            .flatMap(new SortRecords.OfFiles(plan), sorted)
            .name("List files")
            .setParallelism(1)
            .assignTimestampsAndWatermarks(byPosition);
    // Left to itself, Flink would size the job by the changes, and not by the files they touch.
    int parallelism =
        plan.options()
            .getOptional(DeltaOptions.SINK_PARALLELISM)
            .orElse(Math.max(1, env.getParallelism()));
    return changes
        .map(new SortRecords.OfChanges(plan), sorted)
        .name("Locate changes")
        .assignTimestampsAndWatermarks(byPosition)
        .union(files)
        .keyBy(new SortRecords.Order(), Types.LONG)
        .transform(operation.name() + " " + table, REPORTS, new ApplyOperator(plan))
        .setParallelism(parallelism)
        .global()
        .transform("Commit " + operation.name(), REPORTS, new CommitOperator(plan))
        .setParallelism(1)
        .sinkTo(new DiscardingSink<>())
        .setParallelism(1);
  }

  private static ChangePlan plan(
      DataStream<RowData> changes, TableSpec table, Operation operation, ChangeLayout layout) {
    DeltaLog log = table.table().log();
    Snapshot latest = log.latest();
    StatementReads reads = StatementReads.of(changes, table.table(), latest.version());
    Snapshot read = reads.version() == latest.version() ? latest : log.snapshotAt(reads.version());
    read.checkWritable();
    ChangeLayout.SchemaChange change = layout.schemaChange();
    if (change != null && !change.before().equals(read.metadata())) {
      throw operation.refuse(
          table.table(), "its schema or properties changed meanwhile. Run the statement again.");
    }
    boolean vectors = VectorUpdates.areAllowed(read);
    if (layout.has(ClauseEffect.Kind.UPDATE) || layout.has(ClauseEffect.Kind.DELETE)) {
      operation.checkMayRemoveRows(read);
      if (!vectors) {
        LOG.info(
            "{} rewrites each file of {} that it changes. With 'delta.enableDeletionVectors' = 'true' it would write only the changed rows.",
            operation.name(),
            table);
      }
    }
    ChangePlan plan =
        new ChangePlan(
            table.table(),
            change == null ? read.metadata() : change.after(),
            vectors,
            Configuration.fromMap(table.options()),
            table.zone(),
            operation,
            layout,
            reads);
    // What cannot be written is refused before the job starts.
    NewRows.forEffects(plan);
    return plan;
  }
}
