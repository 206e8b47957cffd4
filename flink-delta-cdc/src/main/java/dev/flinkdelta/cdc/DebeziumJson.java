package dev.flinkdelta.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.cdc.internal.WithoutDefaults;
import dev.flinkdelta.sink.DeltaSink;
import dev.flinkdelta.sink.DeltaSinkBuilder;
import java.util.Map;
import org.apache.flink.annotation.Public;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.cdc.debezium.DebeziumDeserializationSchema;
import org.apache.flink.util.Collector;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Makes a source connector of Flink CDC emit each change as a key and a value in Debezium's JSON,
 * with their schemas. Either is null if the change has none.
 *
 * <pre>{@code
 * var source = MySqlSource.<Tuple2<String, String>>builder().deserializer(new DebeziumJson())...;
 * env.fromSource(source, WatermarkStrategy.noWatermarks(), "shop")
 *     .sinkTo(DebeziumJson.sink("s3://lake").build())
 *     .uid("shop");
 * }</pre>
 *
 * <p>Flink CDC's own {@code JsonDebeziumDeserializationSchema} does not suit a mirror. It leaves
 * out the key, writes a column's default in place of NULL, and counts changes in a transaction that
 * never come.
 */
@Public
public final class DebeziumJson implements DebeziumDeserializationSchema<Tuple2<String, String>> {
  private static final long serialVersionUID = 1L;
  private static final String EVENT_COUNT = "event_count";

  private transient @Nullable JsonConverter converter;
  private transient @Nullable WithoutDefaults withoutDefaults;
  private transient long changesSinceMark;

  /** Makes a deserializer, which has no settings. */
  public DebeziumJson() {}

  /**
   * Starts a sink for what this deserializer emits, as {@code DeltaSink.forDebezium} does.
   *
   * @param path the warehouse, such as {@code s3://lake}
   * @return a builder for the sink's other settings
   */
  public static DeltaSinkBuilder<Tuple2<String, String>> sink(String path) {
    return DeltaSink.forDebezium(path, change -> change.f0, change -> change.f1);
  }

  @Override
  public void deserialize(SourceRecord record, Collector<Tuple2<String, String>> out) {
    if (record.value() instanceof Struct value) {
      recount(value);
    }
    out.collect(
        Tuple2.of(
            json(record.keySchema(), record.key()), json(record.valueSchema(), record.value())));
  }

  /**
   * Makes the end of a transaction count only the changes that were emitted. Flink CDC leaves out
   * those that its snapshot holds, and a sink would wait for them in vain.
   */
  private void recount(Struct value) {
    if (value.schema().field("op") != null) {
      changesSinceMark++;
    } else if (value.schema().field(EVENT_COUNT) != null) {
      if (value.get(EVENT_COUNT) instanceof Long all) {
        value.put(EVENT_COUNT, Math.min(all, changesSinceMark));
      }
      changesSinceMark = 0;
    }
  }

  private @Nullable String json(@Nullable Schema schema, @Nullable Object value) {
    if (schema == null || value == null) {
      return null;
    }
    if (converter == null || withoutDefaults == null) {
      converter = new JsonConverter();
      converter.configure(Map.of("schemas.enable", true), false);
      withoutDefaults = new WithoutDefaults();
    }
    Schema plain = withoutDefaults.schema(schema);
    return new String(
        converter.fromConnectData("", plain, WithoutDefaults.value(plain, value)), UTF_8);
  }

  @Override
  public TypeInformation<Tuple2<String, String>> getProducedType() {
    return Types.TUPLE(Types.STRING, Types.STRING);
  }
}
