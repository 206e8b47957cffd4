package dev.flinkdelta.sink.internal.mirror;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.jobgraph.JobType;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorAttributes;
import org.apache.flink.streaming.api.operators.OperatorAttributesBuilder;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Drops changes that are older than a delete of their key, which the table has no row to compare
 * with. The sequencer marks the few that may be, so a stream in order costs no look-up.
 */
final class DeleteMemory extends AbstractStreamOperator<byte[]>
    implements OneInputStreamOperator<byte[], byte[]> {
  private static final long serialVersionUID = 1L;

  private final Duration ttl;

  /** The stream is keyed by a hash, so this maps each key with that hash to its last delete. */
  private transient @Nullable MapState<String, byte[]> deletes;

  /** In batch mode, keyed state forgets a key when the next one comes. */
  private transient @Nullable Map<String, byte[]> inBatch;

  DeleteMemory(Duration ttl) {
    this.ttl = ttl;
  }

  /** Keeps batch mode from sorting the messages, whose order matters. */
  @Override
  public OperatorAttributes getOperatorAttributes() {
    return new OperatorAttributesBuilder().setInternalSorterSupported(true).build();
  }

  @Override
  public void open() {
    if (getRuntimeContext().getJobType() == JobType.BATCH) {
      inBatch = new HashMap<>();
      return;
    }
    MapStateDescriptor<String, byte[]> descriptor =
        new MapStateDescriptor<>(
            "deletes-v1", StringSerializer.INSTANCE, BytePrimitiveArraySerializer.INSTANCE);
    descriptor.enableTimeToLive(StateTtlConfig.newBuilder(ttl).build());
    deletes = getRuntimeContext().getMapState(descriptor);
  }

  @Override
  public void processElement(StreamRecord<byte[]> element) throws Exception {
    int tag = element.getValue()[Integer.BYTES];
    if (tag == WriterMessages.LATE_UPSERT || tag == WriterMessages.ORDERED_DELETE) {
      Wire.In in = new Wire.In(element.getValue());
      in.skip(Integer.BYTES + 1);
      String key = in.name();
      byte[] position = in.present();
      byte[] deletedAt = inBatch != null ? inBatch.get(key) : requireNonNull(deletes).get(key);
      if (deletedAt != null && Arrays.compareUnsigned(position, deletedAt) < 0) {
        return;
      } else if (tag == WriterMessages.ORDERED_DELETE && inBatch != null) {
        inBatch.put(key, position);
      } else if (tag == WriterMessages.ORDERED_DELETE) {
        requireNonNull(deletes).put(key, position);
      }
    }
    output.collect(element);
  }
}
