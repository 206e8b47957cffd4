package dev.flinkdelta.sink;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.sink.internal.debezium.DebeziumDecoder;
import dev.flinkdelta.sink.internal.evolve.AvroFormat;
import dev.flinkdelta.sink.internal.evolve.JsonFormat;
import dev.flinkdelta.sink.internal.evolve.RecordInput;
import dev.flinkdelta.sink.internal.write.RowInput;
import java.io.Serializable;
import org.apache.avro.generic.GenericRecord;
import org.apache.flink.annotation.Public;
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
@Public
public interface DeltaSink<T> extends Sink<T> {
  /**
   * Starts a sink for rows of one type.
   *
   * @param path the table's folder or URI, such as {@code s3://lake/events}
   * @param rowType the type of the rows, whose columns match the table's by name. It is also the
   *     schema of a table that the sink creates.
   * @return a builder for the sink's other settings
   * @throws DeltaException if a column has a type that Delta cannot store
   */
  static DeltaSinkBuilder<RowData> forRowData(String path, RowType rowType) {
    return new DeltaSinkBuilder<>(path, FlinkTypes.toDelta(rowType), new RowInput(rowType));
  }

  /**
   * Does the same as {@link #forRowData(String, RowType)} for a Flink path.
   *
   * @param path the table's folder
   * @param rowType the type of the rows, whose columns match the table's by name
   * @return a builder for the sink's other settings
   */
  static DeltaSinkBuilder<RowData> forRowData(Path path, RowType rowType) {
    return forRowData(path.toString(), rowType);
  }

  /**
   * Starts a sink for strings that each hold one JSON object. The sink infers the columns from the
   * records, and adds a column to the table when a new field appears.
   *
   * <pre>{@code
   * lines.sinkTo(DeltaSink.forJson("s3://lake/clicks").build()).uid("clicks");
   * }</pre>
   *
   * @param path the table's folder or URI, such as {@code s3://lake/events}
   * @return a builder for the sink's other settings
   */
  static DeltaSinkBuilder<String> forJson(String path) {
    return new DeltaSinkBuilder<>(path, StructType.of(), new RecordInput<>(new JsonFormat()));
  }

  /**
   * Starts a sink for Avro records. The sink takes the columns from the records' schemas, and adds
   * a column to the table when a new field appears. Only this method needs Avro on the class path.
   *
   * @param path the table's folder or URI, such as {@code s3://lake/events}
   * @return a builder for the sink's other settings
   */
  static DeltaSinkBuilder<GenericRecord> forAvro(String path) {
    return new DeltaSinkBuilder<>(path, StructType.of(), new RecordInput<>(new AvroFormat()));
  }

  /**
   * Starts a sink that mirrors a database from the values of Debezium's JSON records, with or
   * without their schemas. The sink creates each table and follows its changes.
   *
   * <p>Values do not tell a table's primary key. Name it with {@code primaryKey} or the option
   * {@code sink.tables.primary-key}, or use the method that takes the records' keys too.
   *
   * @param path a warehouse, in which {@code shop.orders} is the folder {@code shop.db/orders}
   * @return a builder for the sink's other settings
   */
  static DeltaSinkBuilder<String> forDebezium(String path) {
    return new DeltaSinkBuilder<>(path, new DebeziumDecoder<>(null, value -> value));
  }

  /**
   * Starts a sink that mirrors a database from Debezium's JSON records. The fields of a record's
   * key are the primary key of its table.
   *
   * <pre>{@code
   * DataStream<Tuple2<String, String>> records = ...;
   * records
   *     .sinkTo(DeltaSink.<Tuple2<String, String>>forDebezium("s3://lake", r -> r.f0, r -> r.f1).build())
   *     .uid("shop");
   * }</pre>
   *
   * @param <T> the records of the stream
   * @param path a warehouse, in which {@code shop.orders} is the folder {@code shop.db/orders}
   * @param key gives a record's key, or null if its table has none
   * @param value gives a record's value, or null for a tombstone
   * @return a builder for the sink's other settings
   */
  static <T> DeltaSinkBuilder<T> forDebezium(String path, Text<T> key, Text<T> value) {
    return new DeltaSinkBuilder<>(path, new DebeziumDecoder<T>(key::of, value::of));
  }

  /**
   * Gives a part of each record as text.
   *
   * @param <T> the records of the stream
   */
  @FunctionalInterface
  @Public
  interface Text<T> extends Serializable {
    /**
     * Returns the part of one record. If this throws, the record is a bad row.
     *
     * @param record a record of the stream
     * @return the text, or null if the record lacks this part
     * @throws Exception if the part cannot be had
     */
    @Nullable String of(T record) throws Exception;
  }

  /**
   * Chooses the table of each record.
   *
   * @param <T> the records of the stream
   */
  @FunctionalInterface
  @Public
  interface Router<T> extends Serializable {
    /**
     * Chooses the table for one record. If this throws, the record is a bad row: it fails the job,
     * or goes to the dead-letter table if the sink has one.
     *
     * @param record a record of the stream
     * @return the name of a table in the sink's folder; null makes the record a bad row
     * @throws Exception if the record's table cannot be told
     */
    @Nullable String tableOf(T record) throws Exception;
  }
}
