package dev.flinkdelta.sink.internal.mirror;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.internal.storage.StorageClients;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** Runs the one {@link Sequencer}, and keeps its state. */
final class SequencerOperator extends AbstractStreamOperator<byte[]>
    implements OneInputStreamOperator<byte[], byte[]>, BoundedOneInput {
  private static final long serialVersionUID = 1L;

  private final SinkSpec spec;
  private final TableNaming naming;
  private final boolean positions;
  private transient @Nullable Sequencer sequencer;
  private transient @Nullable ListState<byte[]> state;
  private transient StorageClients.@Nullable Lease storage;
  private transient boolean ended;

  SequencerOperator(SinkSpec spec, TableNaming naming, boolean positions) {
    this.spec = spec;
    this.naming = naming;
    this.positions = positions;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    storage = spec.table().ownStorage();
    Sequencer started =
        new Sequencer(
            spec, naming, positions, message -> output.collect(new StreamRecord<>(message)));
    sequencer = started;
    state =
        context
            .getOperatorStateStore()
            .getListState(
                new ListStateDescriptor<>("sequencer", BytePrimitiveArraySerializer.INSTANCE));
    for (byte[] saved : state.get()) {
      started.restore(saved);
    }
    getMetricGroup().gauge("heldTransactionBytes", started.gate()::heldBytes);
  }

  @Override
  public void processElement(StreamRecord<byte[]> element) {
    requireNonNull(sequencer).accept(element.getValue());
  }

  @Override
  public void processWatermark(Watermark input) throws Exception {
    super.processWatermark(
        new Watermark(requireNonNull(sequencer).gate().watermark(input.getTimestamp())));
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    if (!ended) {
      requireNonNull(sequencer).endCheckpoint();
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    requireNonNull(state).update(List.of(requireNonNull(sequencer).save()));
  }

  @Override
  public void endInput() {
    ended = true;
    requireNonNull(sequencer).endInput();
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeQuietly(storage);
    super.close();
  }
}
