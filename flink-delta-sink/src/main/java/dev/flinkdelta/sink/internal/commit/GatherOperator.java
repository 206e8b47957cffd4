package dev.flinkdelta.sink.internal.commit;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.progress.WriterWatermark;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.state.Committable;
import dev.flinkdelta.sink.internal.state.GatherState;
import dev.flinkdelta.sink.internal.state.Progress;
import dev.flinkdelta.sink.internal.state.StateSerializers;
import dev.flinkdelta.sink.internal.state.WriteResult;
import dev.flinkdelta.sink.internal.time.InputProgress;
import dev.flinkdelta.sink.internal.time.TimePlan;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.runtime.jobgraph.JobType;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessageTypeInfo;
import org.apache.flink.streaming.api.connector.sink2.CommittableSummary;
import org.apache.flink.streaming.api.connector.sink2.CommittableWithLineage;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.CheckpointConfig;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.util.SimpleVersionedListState;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.jspecify.annotations.Nullable;

/**
 * Runs {@link Gather} between the writers and the committer.
 *
 * <p>It ignores the checkpoint ids that writers put on their results, which differ between writers
 * at the end of the input and name checkpoints that were aborted. Barriers are aligned behind the
 * writers, so whatever arrived before a barrier belongs to its checkpoint.
 */
public final class GatherOperator extends AbstractStreamOperator<CommittableMessage<Committable>>
    implements OneInputStreamOperator<
            CommittableMessage<WriteResult>, CommittableMessage<Committable>>,
        BoundedOneInput {
  private static final long serialVersionUID = 1L;

  /**
   * How often the position of each table moves up to its newest version, even without rows.
   * Otherwise clean-up could delete the commits that a restore must search for a rewind.
   */
  private static final Duration IDLE_CHECK = Duration.ofHours(1);

  private final SinkSpec spec;
  private final TimePlan time;
  private final int watermarkLag;
  private final boolean checkpoints;
  private final boolean finalCheckpoint;
  private final String graphAppId = Gather.newAppId();

  private transient @Nullable Gather gather;
  private transient @Nullable ListState<GatherState> state;
  private transient @Nullable ListState<Long> watermarkState;
  private transient @Nullable InputProgress input;
  private transient boolean ended;
  private transient long lastCheckpointId;
  private transient long lastCheckNanos;

  private GatherOperator(SinkSpec spec, TimePlan time, StreamExecutionEnvironment env) {
    this.spec = spec;
    this.time = time;
    CheckpointConfig config = env.getCheckpointConfig();
    this.watermarkLag =
        config.getCheckpointingConsistencyMode() == CheckpointingMode.EXACTLY_ONCE
            ? 0
            : config.getMaxConcurrentCheckpoints();
    this.checkpoints = config.isCheckpointingEnabled();
    this.finalCheckpoint =
        env.getConfiguration().get(CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH);
  }

  public static DataStream<CommittableMessage<Committable>> addTo(
      DataStream<CommittableMessage<WriteResult>> results, SinkSpec spec, TimePlan time) {
    SingleOutputStreamOperator<CommittableMessage<Committable>> gathered =
        results
            .global()
            .transform(
                "Gather",
                CommittableMessageTypeInfo.of(StateSerializers::committables),
                new GatherOperator(spec, time, results.getExecutionEnvironment()))
            .setParallelism(1)
            .setMaxParallelism(1);
    // Flink allows a uid here only if the sink has one, which its writer then carries.
    if (results.getTransformation().getInputs().get(0).getUid() != null) {
      gathered.uid("gather");
    }
    return gathered.global();
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    state =
        new SimpleVersionedListState<>(
            context
                .getOperatorStateStore()
                .getListState(
                    new ListStateDescriptor<>("gather", BytePrimitiveArraySerializer.INSTANCE)),
            StateSerializers.gatherStates());
    lastCheckpointId = context.getRestoredCheckpointId().orElse(0);
    lastCheckNanos = System.nanoTime();
    watermarkState =
        context
            .getOperatorStateStore()
            .getListState(new ListStateDescriptor<>("watermark-v1", LongSerializer.INSTANCE));
    Iterator<Long> reported = watermarkState.get().iterator();
    input =
        new InputProgress(
            watermarkLag,
            time.watermarks() && reported.hasNext() ? reported.next() : WriterWatermark.NONE);
    Iterator<GatherState> restored = state.get().iterator();
    if (restored.hasNext()) {
      gather = new Gather(spec, restored.next());
      gather.checkPositions();
    } else {
      // With checkpoints, nothing is committed before the appId is in state, so a start without
      // state can draw a new one. Without them, a retried task must use the job graph's appId to
      // find its own commit.
      String appId =
          commitsAtCheckpoints() || lastCheckpointId > 0 ? Gather.newAppId() : graphAppId;
      gather = new Gather(spec, new GatherState(appId, List.of(), List.of(), false));
    }
  }

  private boolean commitsAtCheckpoints() {
    return checkpoints && getRuntimeContext().getJobType() != JobType.BATCH;
  }

  @Override
  public void processElement(StreamRecord<CommittableMessage<WriteResult>> element) {
    if (element.getValue() instanceof CommittableWithLineage<WriteResult> result) {
      requireNonNull(gather).add(result.getCommittable());
    }
  }

  @Override
  public void processWatermark(Watermark watermark) throws Exception {
    if (time.watermarks()) {
      requireNonNull(input).advance(watermark.getTimestamp());
    }
    super.processWatermark(watermark);
  }

  @Override
  public void processWatermarkStatus(WatermarkStatus status) throws Exception {
    requireNonNull(input).setIdle(status.isIdle());
    super.processWatermarkStatus(status);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    lastCheckpointId = checkpointId;
    if (System.nanoTime() - lastCheckNanos > IDLE_CHECK.toNanos()) {
      lastCheckNanos = System.nanoTime();
      requireNonNull(gather).tendIdleTables();
    }
    emit(
        checkpointId,
        requireNonNull(gather).checkpoint(checkpointId, false),
        requireNonNull(input).atBarrier());
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    requireNonNull(state).update(List.of(requireNonNull(gather).state()));
    requireNonNull(watermarkState).update(List.of(requireNonNull(input).reported()));
  }

  @Override
  public void endInput() {
    long next = lastCheckpointId + 1;
    List<Committable> last =
        commitsAtCheckpoints() || lastCheckpointId > 0
            ? requireNonNull(gather).checkpoint(next, true)
            : requireNonNull(gather).onlyCommit();
    if (commitsAtCheckpoints() && !finalCheckpoint && !last.isEmpty()) {
      throw new DeltaException(
          "Cannot commit the last rows to %s: the input has ended, and no checkpoint will follow. Set '%s' = 'true'."
              .formatted(spec, CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH.key()));
    }
    emit(next, last, requireNonNull(input).atEnd());
    ended = true;
  }

  @SuppressWarnings("deprecation") // Flink 1.20 has only the summary's longer constructor.
  private void emit(long checkpointId, List<Committable> rows, Progress progress) {
    // The end of the input has used up the id of the last checkpoint.
    List<Committable> committables =
        !ended && (progress.hasWatermark() || time.partitions())
            ? requireNonNull(gather).withProgress(rows, checkpointId, progress)
            : rows;
    if (committables.isEmpty()) {
      return;
    }
    output.collect(
        new StreamRecord<>(
            new CommittableSummary<>(0, 1, checkpointId, committables.size(), 0, 0)));
    for (Committable committable : committables) {
      output.collect(
          new StreamRecord<>(new CommittableWithLineage<>(committable, checkpointId, 0)));
    }
  }
}
