package dev.flinkdelta.sink.internal;

import dev.flinkdelta.core.internal.schema.IdentityColumn;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.write.DeltaSinkWriter;
import dev.flinkdelta.sink.internal.write.SinkInput;
import java.io.IOException;
import java.util.Collection;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.SupportsWriterState;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * A sink whose writers know the checkpoint that their job goes on from. Flink tells that only to a
 * task with state, so they have one that is always empty.
 *
 * @param <T> the records
 */
public final class RestoreAwareSink<T> extends SinkTopology<T>
    implements SupportsWriterState<T, Void> {
  private static final long serialVersionUID = 1L;

  private RestoreAwareSink(SinkSpec spec, SinkInput<T> input) {
    super(spec, input);
  }

  /** Only a job that makes a table with an identity column needs to know, to repeat no value. */
  public static <T> SinkTopology<T> ifNeeded(SinkSpec spec, SinkInput<T> input) {
    boolean needed =
        !spec.mode().appends()
            && spec.definition().schema().fields().stream()
                .anyMatch(field -> IdentityColumn.of(field).isPresent());
    return needed ? new RestoreAwareSink<>(spec, input) : new SinkTopology<>(spec, input);
  }

  @Override
  public StatefulSinkWriter<T, Void> restoreWriter(WriterInitContext context, Collection<Void> none)
      throws IOException {
    return (DeltaSinkWriter<T>) createWriter(context);
  }

  @Override
  public SimpleVersionedSerializer<Void> getWriterStateSerializer() {
    return new SimpleVersionedSerializer<>() {
      @Override
      public int getVersion() {
        return 1;
      }

      @Override
      public byte[] serialize(Void none) throws IOException {
        throw new IOException("A writer has no state to save.");
      }

      @Override
      public Void deserialize(int version, byte[] bytes) throws IOException {
        throw new IOException("A writer has no state to restore.");
      }
    };
  }
}
