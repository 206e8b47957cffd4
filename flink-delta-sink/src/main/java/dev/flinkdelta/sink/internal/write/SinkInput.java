package dev.flinkdelta.sink.internal.write;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.state.WriteBasis;
import java.io.IOException;
import java.io.Serializable;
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

  /** Spells a record for a dead letter. */
  String describe(T record);
}
