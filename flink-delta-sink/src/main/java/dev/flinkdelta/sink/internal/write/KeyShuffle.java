package dev.flinkdelta.sink.internal.write;

import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.rows.internal.index.KeyEncoder;
import dev.flinkdelta.rows.internal.index.OwnedKeys;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import dev.flinkdelta.rows.internal.index.WordBuffer;
import dev.flinkdelta.sink.internal.plan.JobKey;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.upsert.KeyRouting;
import java.util.function.ToIntFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Sends all records of a key to one writer, where only the running job can know the key's columns
 * and types. The hash is that of the writers' indexes, so each indexes only its own share.
 */
public final class KeyShuffle<T> implements KeySelector<T, Integer> {
  private static final long serialVersionUID = 1L;

  private final SinkSpec spec;
  private final SinkInput<T> input;
  private transient @Nullable ToIntFunction<T> keys;

  private KeyShuffle(SinkSpec spec, SinkInput<T> input) {
    this.spec = spec;
    this.input = input;
  }

  public static <T> DataStream<T> apply(DataStream<T> records, SinkSpec spec, SinkInput<T> input) {
    return KeyRouting.withoutKeyedState(records.keyBy(new KeyShuffle<>(spec, input), Types.INT));
  }

  /** Returns the key of a table, or the one that it will be created with. Null means appends. */
  public static @Nullable UpsertKey keyOf(SinkSpec spec, TableRef table) {
    return JobKey.of(
        spec, table.log().latestIfExists().map(Snapshot::metadata).orElse(spec.definition()));
  }

  /** Returns the stream keys of a table's rows. One writer takes all of a table without a key. */
  public static ToIntFunction<RowData> ofRows(
      TableRef table, RowType type, @Nullable UpsertKey key) {
    if (key == null) {
      return row -> table.root().hashCode();
    }
    KeyEncoder encoder = key.unordered().encoder(table, type);
    WordBuffer bytes = new WordBuffer();
    return row -> encoder.encodeKey(row, bytes) ? OwnedKeys.streamKey(bytes.hash()) : 0;
  }

  @Override
  public Integer getKey(T record) {
    if (keys == null) {
      keys = input.streamKeys(spec, spec.table());
    }
    try {
      return keys.applyAsInt(record);
    } catch (BadRowException e) {
      // Some writer will find the same fault, and report it.
      return 0;
    }
  }
}
