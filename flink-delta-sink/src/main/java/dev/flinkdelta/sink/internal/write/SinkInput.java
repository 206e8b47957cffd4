package dev.flinkdelta.sink.internal.write;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import dev.flinkdelta.sink.internal.plan.SinkPlan;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.state.WriteBasis;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.function.ToIntFunction;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * One kind of record, and how it gets into a table.
 *
 * @param <T> the records
 */
public interface SinkInput<T> extends Serializable {
  /**
   * What the client has prepared.
   *
   * @param records the stream that the writers get
   * @param overwrite the basis of a write that is one commit
   * @param key what the records are shuffled by, if they are upserts
   */
  record Prepared<T>(
      DataStream<T> records, @Nullable WriteBasis overwrite, @Nullable UpsertKey key) {
    public Prepared(DataStream<T> records, @Nullable WriteBasis overwrite) {
      this(records, overwrite, null);
    }
  }

  /** Refuses a job that cannot work, and adds any shuffle. It changes no table. */
  Prepared<T> prepare(SinkSpec spec, DataStream<T> records);

  TableWriter<T> open(WriterContext context, TableRef table) throws IOException;

  /** Returns what an absent table is created as, or refuses its first record. */
  default Metadata definition(SinkSpec spec, TableRef table, T first) {
    return spec.definition();
  }

  /** Returns what gives a table's records the numbers that a {@link KeyShuffle} goes by. */
  default ToIntFunction<T> streamKeys(SinkSpec spec, TableRef table) {
    throw new UnsupportedOperationException();
  }

  /**
   * Derives the uids of the operators that {@link #prepare} added from the writer's, so that
   * savepoints find their state. Flink refuses a uid inside a sink that has none.
   */
  default void nameState(Transformation<?> writer, SinkPlan plan) {}

  /** Tells whether the records name their tables, so that no writer is sure to see them all. */
  default boolean hasManyTables() {
    return false;
  }

  /** Returns those of the {@code MirrorOptions} that this input acts on. */
  default List<ConfigOption<?>> ownOptions() {
    return List.of();
  }

  /** Spells a record for a dead letter. */
  String describe(T record);
}
