package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.rows.internal.index.KeyEncoder;
import dev.flinkdelta.rows.internal.index.OwnedKeys;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import dev.flinkdelta.rows.internal.index.WordBuffer;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Sends all changes of a key to one writer. */
public final class KeyRouting {
  private KeyRouting() {}

  /** Returns the stream for the writers to consume. */
  public static DataStream<RowData> route(
      DataStream<RowData> changes,
      TableRef table,
      RowType rowType,
      UpsertKey key,
      Duration tombstoneTtl) {
    KeyEncoder encoder = key.encoder(table, rowType);
    DataStream<RowData> input = encoder.isOrdered() ? keepOrderInBatch(changes) : changes;
    KeyedStream<RowData, Integer> keyed = input.keyBy(new KeyHash(encoder), Types.INT);
    if (!encoder.isOrdered()) {
      return withoutKeyedState(keyed);
    }
    return keyed
        .flatMap(new LateChanges(encoder, rowType, tombstoneTtl), changes.getType())
        .name("Tombstones");
  }

  /**
   * Keeps a stream's shuffle by key, but hides the key from the next operator. Writers have no
   * keyed state, and in batch mode Flink would sort a keyed input.
   */
  public static <T> DataStream<T> withoutKeyedState(KeyedStream<T, Integer> keyed) {
    return new DataStream<>(keyed.getExecutionEnvironment(), keyed.getTransformation());
  }

  /**
   * In batch mode Flink sorts a keyed input by key and timestamp, and shuffles what is equal in
   * both. So each change gets its number as its timestamp, or the halves of an update could swap.
   */
  private static DataStream<RowData> keepOrderInBatch(DataStream<RowData> changes) {
    ReadableConfig config = changes.getExecutionEnvironment().getConfiguration();
    if (config.get(ExecutionOptions.RUNTIME_MODE) != RuntimeExecutionMode.BATCH) {
      return changes;
    }
    return changes.assignTimestampsAndWatermarks(
        WatermarkStrategy.<RowData>noWatermarks()
            .withTimestampAssigner(
                context -> {
                  AtomicLong number = new AtomicLong();
                  return (row, timestamp) -> number.incrementAndGet();
                }));
  }

  /**
   * Derives the uid of {@link LateChanges} from the sink's, so that savepoints find its state.
   * Flink shows the sink's uid only on its writer, and refuses a uid inside a sink that has none.
   */
  public static void nameState(UpsertKey key, Transformation<?> writer) {
    if (key.isOrdered() && writer.getUid() != null) {
      writer.getInputs().get(0).setUid(writer.getUid() + ": tombstones");
    }
  }

  private static final class KeyHash implements KeySelector<RowData, Integer> {
    private static final long serialVersionUID = 1L;

    private final KeyEncoder encoder;
    private transient @Nullable WordBuffer key;

    KeyHash(KeyEncoder encoder) {
      this.encoder = encoder;
    }

    @Override
    public Integer getKey(RowData row) {
      if (key == null) {
        key = new WordBuffer();
      }
      // A NULL key goes to some writer, which treats it as a bad row.
      return encoder.encodeKey(row, key) ? OwnedKeys.streamKey(key.hash()) : 0;
    }
  }
}
