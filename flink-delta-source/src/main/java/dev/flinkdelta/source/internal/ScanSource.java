package dev.flinkdelta.source.internal;

import dev.flinkdelta.format.internal.read.ReadCounters;
import dev.flinkdelta.source.internal.changelog.StepEmitter;
import dev.flinkdelta.source.internal.consumer.ConsumerProgress;
import dev.flinkdelta.source.internal.consumer.ScanConsumer;
import dev.flinkdelta.source.internal.enumerator.PartitionPruner;
import dev.flinkdelta.source.internal.enumerator.ScanEnumerator;
import dev.flinkdelta.source.internal.enumerator.ScanState;
import dev.flinkdelta.source.internal.enumerator.ScanStateSerializer;
import dev.flinkdelta.source.internal.plan.LogPlanner;
import dev.flinkdelta.source.internal.plan.ScanRanges;
import dev.flinkdelta.source.internal.plan.ScanSummary;
import dev.flinkdelta.source.internal.plan.TableWatermarkCheck;
import dev.flinkdelta.source.internal.reader.RowEmitter;
import dev.flinkdelta.source.internal.reader.ScanReader;
import dev.flinkdelta.source.internal.spec.ColumnCheck;
import dev.flinkdelta.source.internal.spec.EventTime;
import dev.flinkdelta.source.internal.spec.ReadOptions;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import dev.flinkdelta.source.internal.split.FileSplit;
import dev.flinkdelta.source.internal.split.ScanPosition;
import dev.flinkdelta.source.internal.split.SplitCodec;
import dev.flinkdelta.source.internal.time.EventTimeEmitter;
import dev.flinkdelta.source.internal.time.TableWatermarkEmitter;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.DynamicParallelismInference;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.lineage.LineageVertex;
import org.apache.flink.streaming.api.lineage.LineageVertexProvider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.jspecify.annotations.Nullable;

/** Puts the parts of a scan together as a Flink source, for both DataStream and SQL. */
public final class ScanSource
    implements Source<RowData, FileSplit, ScanState>,
        ResultTypeQueryable<RowData>,
        DynamicParallelismInference,
        LineageVertexProvider {
  private static final long serialVersionUID = 1L;

  private final ScanSpec spec;
  private final @Nullable ScanConsumer consumer;

  public ScanSource(ScanSpec spec) {
    this.spec = spec;
    this.consumer = ScanConsumer.of(spec).orElse(null);
    ColumnCheck.run(spec);
    ScanRanges.check(spec);
    if (spec.query().followsTableWatermark()) {
      TableWatermarkCheck.run(spec);
    }
  }

  public ScanSpec spec() {
    return spec;
  }

  @Nullable ScanConsumer consumer() {
    return consumer;
  }

  @Override
  public Boundedness getBoundedness() {
    return spec.options().continuous() ? Boundedness.CONTINUOUS_UNBOUNDED : Boundedness.BOUNDED;
  }

  @Override
  public SplitEnumerator<FileSplit, ScanState> createEnumerator(
      SplitEnumeratorContext<FileSplit> context) {
    ScanPosition start = consumer == null ? ScanRanges.start(spec) : consumer.start();
    return enumerator(context, new ScanState(start), false);
  }

  @Override
  public SplitEnumerator<FileSplit, ScanState> restoreEnumerator(
      SplitEnumeratorContext<FileSplit> context, ScanState state) {
    return enumerator(context, state, true);
  }

  private ScanEnumerator enumerator(
      SplitEnumeratorContext<FileSplit> context, ScanState state, boolean restored) {
    return new ScanEnumerator(
        context,
        new LogPlanner(spec, state.position()),
        state,
        spec.options().pace(spec.table()),
        spec.options().continuous(),
        !spec.table().root().isLocal(),
        new PartitionPruner(
            spec.metadata().schema(), spec.query().joinKeys(), spec.options().zone()),
        consumer == null
            ? null
            : new ConsumerProgress(consumer, context, state.position(), restored));
  }

  @Override
  public SourceReader<RowData, FileSplit> createReader(SourceReaderContext context) {
    ReadCounters counters = new ReadCounters();
    return new ScanReader(
        context,
        spec.access().opener(spec, counters),
        counters,
        emitter(context),
        spec.query().limit());
  }

  @Override
  public SimpleVersionedSerializer<FileSplit> getSplitSerializer() {
    return new SplitCodec();
  }

  @Override
  public SimpleVersionedSerializer<ScanState> getEnumeratorCheckpointSerializer() {
    return new ScanStateSerializer();
  }

  @Override
  public TypeInformation<RowData> getProducedType() {
    return InternalTypeInfo.of(spec.rowType());
  }

  @Override
  public int inferParallelism(Context context) {
    int most = context.getParallelismInferenceUpperBound();
    return spec.options().readsOneSnapshot() ? ScanSummary.countSplits(spec, most) : most;
  }

  @Override
  public LineageVertex getLineageVertex() {
    return new SourceLineage(spec.table().root(), getBoundedness());
  }

  private RowEmitter emitter(SourceReaderContext context) {
    if (spec.options().mode() == ReadOptions.Mode.CHANGELOG) {
      return new StepEmitter();
    }
    EventTime eventTime = spec.query().eventTime();
    if (eventTime == null) {
      return RowEmitter.PLAIN;
    }
    return eventTime.fromTable()
        ? new TableWatermarkEmitter(eventTime, context.metricGroup())
        : new EventTimeEmitter(eventTime, context);
  }
}
