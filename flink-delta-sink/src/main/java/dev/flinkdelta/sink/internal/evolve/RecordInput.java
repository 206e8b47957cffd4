package dev.flinkdelta.sink.internal.evolve;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.write.SinkInput;
import dev.flinkdelta.sink.internal.write.TableWriter;
import dev.flinkdelta.sink.internal.write.WriterContext;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Records that carry their own schema, which the table follows. */
public record RecordInput<T, P>(RecordFormat<T, P> format) implements SinkInput<T> {
  @Override
  public Prepared<T> prepare(SinkSpec spec, DataStream<T> records) {
    if (!spec.mode().appends()) {
      throw new DeltaException(
          "Cannot overwrite "
              + spec
              + ": JSON and Avro records can only be appended. Use forRowData.");
    }
    spec.table().log().latestIfExists().ifPresent(table -> EvolvingWriter.check(spec, table));
    return new Prepared<>(records, null);
  }

  @Override
  public TableWriter<T> open(WriterContext context, TableRef table) {
    return new EvolvingWriter<>(context, table, format);
  }

  @Override
  public String describe(T record) {
    return String.valueOf(record);
  }
}
