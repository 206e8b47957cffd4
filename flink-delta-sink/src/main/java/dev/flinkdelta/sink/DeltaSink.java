package dev.flinkdelta.sink;

import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.sink.internal.evolve.AvroFormat;
import dev.flinkdelta.sink.internal.evolve.JsonFormat;
import dev.flinkdelta.sink.internal.evolve.RecordInput;
import dev.flinkdelta.sink.internal.write.RowInput;
import java.io.Serializable;
import org.apache.avro.generic.GenericRecord;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.core.fs.Path;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Writes a stream to a Delta table exactly once, with one version for each checkpoint that has
 * rows. It creates the table if there is none.
 *
 * <pre>{@code
 * stream.sinkTo(DeltaSink.forRowData(path, rowType).partitionBy("dt").build()).uid("events");
 * }</pre>
 *
 * @param <T> the records of the stream
 */
@PublicEvolving
public interface DeltaSink<T> extends Sink<T> {
  /** Starts a sink for rows of one type, whose columns match the table's by name. */
  static DeltaSinkBuilder<RowData> forRowData(String path, RowType rowType) {
    return new DeltaSinkBuilder<>(path, FlinkTypes.toDelta(rowType), new RowInput(rowType));
  }

  /** Starts a sink for rows of one type, whose columns match the table's by name. */
  static DeltaSinkBuilder<RowData> forRowData(Path path, RowType rowType) {
    return forRowData(path.toString(), rowType);
  }

  /** Starts a sink for JSON objects. The table grows with their fields. */
  static DeltaSinkBuilder<String> forJson(String path) {
    return new DeltaSinkBuilder<>(path, StructType.of(), new RecordInput<>(new JsonFormat()));
  }

  /**
   * Starts a sink for Avro records. The table grows with their schemas. Only this method needs Avro
   * on the class path.
   */
  static DeltaSinkBuilder<GenericRecord> forAvro(String path) {
    return new DeltaSinkBuilder<>(path, StructType.of(), new RecordInput<>(new AvroFormat()));
  }

  /**
   * Chooses the table of each record.
   *
   * @param <T> the records of the stream
   */
  @FunctionalInterface
  interface Router<T> extends Serializable {
    /** Returns the name of a table in the sink's folder. Null or a failure makes it a bad row. */
    @Nullable String tableOf(T record) throws Exception;
  }
}
