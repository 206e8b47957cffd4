package dev.flinkdelta.cdc.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.cdc.common.data.RecordData;
import org.apache.flink.cdc.common.data.binary.BinaryStringData;
import org.apache.flink.cdc.common.event.CreateTableEvent;
import org.apache.flink.cdc.common.event.DataChangeEvent;
import org.apache.flink.cdc.common.event.Event;
import org.apache.flink.cdc.common.event.SchemaChangeEvent;
import org.apache.flink.cdc.common.event.TableId;
import org.apache.flink.cdc.common.schema.Schema;
import org.apache.flink.cdc.common.types.DataType;
import org.apache.flink.cdc.common.utils.SchemaUtils;
import org.apache.flink.cdc.runtime.typeutils.BinaryRecordDataGenerator;
import org.apache.flink.cdc.runtime.typeutils.EventTypeInfo;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;

/** What a pipeline's source sends, in steps that each have a checkpoint of their own. */
final class Script {
  /** Events are not serializable, and the job runs in this JVM. */
  private static final Map<UUID, Script> SCRIPTS = new ConcurrentHashMap<>();

  private final Map<TableId, Schema> schemas = new LinkedHashMap<>();
  private final List<Step> steps = new ArrayList<>();
  private final UUID id = UUID.randomUUID();

  /** The step that was sent last. */
  private volatile Step playing;

  /** The tables when a step begins, its events, and how often it has yet to fail. */
  private record Step(Map<TableId, Schema> schemas, List<Event> events, AtomicInteger fails) {}

  Script() {
    checkpoint();
  }

  Script checkpoint() {
    steps.add(new Step(new LinkedHashMap<>(schemas), new ArrayList<>(), new AtomicInteger()));
    return this;
  }

  /**
   * Ends the step, whose last event is a row, with a failure, once, so that the job sends it again
   * from a checkpoint.
   */
  Script failOnce() {
    return fail(1);
  }

  Script fail(int times) {
    last().fails.set(times);
    return checkpoint();
  }

  Script create(TableId table, Schema.Builder schema) {
    return change(new CreateTableEvent(table, schema.build()));
  }

  Script change(SchemaChangeEvent event) {
    schemas.compute(
        event.tableId(), (table, schema) -> SchemaUtils.applySchemaChangeEvent(schema, event));
    return add(event);
  }

  Script insert(TableId table, Object... values) {
    return add(DataChangeEvent.insertEvent(table, record(table, values)));
  }

  Script replace(TableId table, Object... values) {
    return add(DataChangeEvent.replaceEvent(table, record(table, values)));
  }

  Script update(TableId table, List<?> before, List<?> after) {
    return add(
        DataChangeEvent.updateEvent(
            table, record(table, before.toArray()), record(table, after.toArray())));
  }

  Script delete(TableId table, Object... values) {
    return add(DataChangeEvent.deleteEvent(table, record(table, values)));
  }

  private Script add(Event event) {
    last().events.add(event);
    return this;
  }

  private Step last() {
    return steps.get(steps.size() - 1);
  }

  private RecordData record(TableId table, Object[] values) {
    return record(schemas.get(table).getColumnDataTypes(), values);
  }

  static RecordData record(List<DataType> types, Object... values) {
    return new BinaryRecordDataGenerator(types.toArray(DataType[]::new))
        .generate(
            Arrays.stream(values)
                .map(
                    value ->
                        value instanceof String text ? BinaryStringData.fromString(text) : value)
                .toArray());
  }

  long failures() {
    return steps.stream().mapToLong(step -> step.fails.get()).sum();
  }

  DataStream<Event> source(StreamExecutionEnvironment env) {
    SCRIPTS.put(id, this);
    RateLimiterStrategy<?> pace =
        env.getCheckpointConfig().isCheckpointingEnabled()
            ? RateLimiterStrategy.perCheckpoint(1)
            : RateLimiterStrategy.noOp();
    return env.fromSource(
            new DataGeneratorSource<>(step -> step, steps.size(), pace, Types.LONG),
            WatermarkStrategy.noWatermarks(),
            "steps")
        .setParallelism(1)
        .flatMap(new Player(id), new EventTypeInfo())
        .setParallelism(1);
  }

  /** Fails behind the schema operator, so the registry has made all the changes of the step. */
  DataStream<Event> failWhereDue(DataStream<Event> evolved) {
    UUID script = id;
    return evolved.filter(
        event -> {
          Step step = SCRIPTS.get(script).playing;
          if (step.fails.get() > 0
              && event.equals(step.events.get(step.events.size() - 1))
              && step.fails.getAndDecrement() > 0) {
            throw new IllegalStateException("The script fails here.");
          }
          return true;
        });
  }

  private static final class Player implements FlatMapFunction<Long, Event> {
    private static final long serialVersionUID = 1L;

    private final UUID script;
    private boolean started;

    Player(UUID script) {
      this.script = script;
    }

    @Override
    public void flatMap(Long index, Collector<Event> out) {
      Step step = SCRIPTS.get(script).steps.get(index.intValue());
      if (!started) {
        // A source that is restored repeats its tables, which Flink CDC then keeps to itself.
        step.schemas.forEach((table, schema) -> out.collect(new CreateTableEvent(table, schema)));
        started = true;
      }
      SCRIPTS.get(script).playing = step;
      step.events.forEach(out::collect);
    }
  }
}
