package dev.flinkdelta.sink.internal.mirror;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.rows.internal.options.MirrorOptions;
import dev.flinkdelta.sink.internal.change.ChangeDecoder;
import dev.flinkdelta.sink.internal.plan.SinkPlan;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.write.SinkInput;
import dev.flinkdelta.sink.internal.write.TableWriter;
import dev.flinkdelta.sink.internal.write.WriterContext;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.jspecify.annotations.Nullable;

/**
 * The change records of a database. The writers get the sequencer's messages in their place, which
 * Flink's sink interface has no type for, so the stream and the writer are cast.
 */
public final class MirrorInput<T> implements SinkInput<T> {
  private static final long serialVersionUID = 1L;
  private static final TypeInformation<byte[]> BYTES =
      PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO;

  private final ChangeDecoder<T> decoder;
  private final TableNaming naming;

  /**
   * Checks the options that name tables.
   *
   * @param database the one database of all tables, or null to keep the names of the source's
   */
  public MirrorInput(SinkSpec spec, ChangeDecoder<T> decoder, @Nullable String database) {
    this.decoder = decoder;
    this.naming = TableNaming.of(spec.options(), database, spec.requireCatalog().defaultDatabase());
  }

  @Override
  @SuppressWarnings("unchecked")
  public Prepared<T> prepare(SinkSpec spec, DataStream<T> records) {
    // At the input's own parallelism no record is moved, so the changes of a key stay in order.
    DataStream<byte[]> events =
        records
            .flatMap(new Decoding<>(decoder, naming), BYTES)
            .name("Decode")
            .setParallelism(records.getParallelism());
    DataStream<byte[]> messages =
        (events.getParallelism() == 1 ? events : aligned(events.global()))
            .transform(
                "Sequencer", BYTES, new SequencerOperator(spec, naming, decoder.hasPositions()))
            .setParallelism(1)
            .setMaxParallelism(1);
    Duration ttl = spec.options().get(DeltaOptions.SINK_TOMBSTONE_TTL);
    DataStream<byte[]> shuffled =
        aligned(messages.keyBy(new WriterMessages.StreamKey(), Types.INT))
            .transform("Deletes", BYTES, new DeleteMemory(ttl));
    return new Prepared<>((DataStream<T>) shuffled, null);
  }

  /**
   * Keeps barriers from overtaking messages. Otherwise a checkpoint would commit a part of what the
   * sequencer released before it, and restore rows without their schemas.
   */
  private static <S extends DataStream<byte[]>> S aligned(S shuffle) {
    ((PartitionTransformation<?>) shuffle.getTransformation())
        .getPartitioner()
        .disableUnalignedCheckpoints();
    return shuffle;
  }

  @Override
  public void nameState(Transformation<?> writer, SinkPlan plan) {
    Transformation<?> deletes = writer.getInputs().get(0);
    Transformation<?> sequencer = deletes.getInputs().get(0).getInputs().get(0);
    Transformation<?> decode = sequencer.getInputs().get(0);
    deletes.setUid(writer.getUid() + ": deletes");
    sequencer.setUid(writer.getUid() + ": sequencer");
    (decode instanceof PartitionTransformation ? decode.getInputs().get(0) : decode)
        .setUid(writer.getUid() + ": decode");
  }

  @Override
  @SuppressWarnings("unchecked")
  public TableWriter<T> open(WriterContext context, TableRef root) {
    return (TableWriter<T>) new MirrorWriter(context, decoder.hasPositions());
  }

  @Override
  public boolean hasManyTables() {
    return true;
  }

  @Override
  public List<ConfigOption<?>> ownOptions() {
    return MirrorOptions.all().stream()
        .filter(option -> !option.equals(MirrorOptions.RECORDS))
        .toList();
  }

  @Override
  public String describe(T message) {
    throw new IllegalStateException("The writer reports its own bad rows");
  }
}
