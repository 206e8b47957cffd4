package dev.flinkdelta.cdc.internal;

import static org.apache.flink.cdc.common.pipeline.PipelineOptions.PIPELINE_EXECUTION_RUNTIME_MODE;
import static org.apache.flink.cdc.common.pipeline.PipelineOptions.PIPELINE_SCHEMA_CHANGE_BEHAVIOR;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.cdc.common.configuration.Configuration;
import org.apache.flink.cdc.common.event.Event;
import org.apache.flink.cdc.common.event.SchemaChangeEventType;
import org.apache.flink.cdc.common.factories.DataSinkFactory;
import org.apache.flink.cdc.common.factories.Factory;
import org.apache.flink.cdc.common.factories.FactoryHelper;
import org.apache.flink.cdc.common.pipeline.RouteMode;
import org.apache.flink.cdc.common.pipeline.RuntimeExecutionMode;
import org.apache.flink.cdc.common.sink.DataSink;
import org.apache.flink.cdc.common.sink.FlinkSinkProvider;
import org.apache.flink.cdc.common.sink.MetadataApplier;
import org.apache.flink.cdc.runtime.operators.schema.regular.BatchSchemaOperator;
import org.apache.flink.cdc.runtime.operators.schema.regular.SchemaOperatorFactory;
import org.apache.flink.cdc.runtime.operators.sink.DataSinkWriterOperatorFactory;
import org.apache.flink.cdc.runtime.partitioning.BatchRegularPrePartitionOperator;
import org.apache.flink.cdc.runtime.partitioning.EventPartitioner;
import org.apache.flink.cdc.runtime.partitioning.PartitioningEventKeySelector;
import org.apache.flink.cdc.runtime.partitioning.PostPartitionProcessor;
import org.apache.flink.cdc.runtime.partitioning.RegularPrePartitionOperator;
import org.apache.flink.cdc.runtime.typeutils.EventTypeInfo;
import org.apache.flink.cdc.runtime.typeutils.PartitioningEventTypeInfo;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessageTypeInfo;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreWriteTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraphHasherV2;

/**
 * Runs a script through Flink CDC's own schema operator, partitioner and writer into the sink. It
 * stands in for Flink CDC's composer, which wires those from YAML.
 */
final class Pipeline {
  private final Map<String, String> sink = new HashMap<>();
  private final Map<String, String> settings = new HashMap<>();
  private final Set<SchemaChangeEventType> accepted = EnumSet.allOf(SchemaChangeEventType.class);

  Pipeline(Path warehouse) {
    sink.put("warehouse", warehouse.toString());
  }

  /** Sets an entry of the YAML's {@code sink}. */
  Pipeline option(String key, String value) {
    sink.put(key, value);
    return this;
  }

  /** Sets an entry of the YAML's {@code pipeline}. */
  Pipeline setting(String key, String value) {
    settings.put(key, value);
    return this;
  }

  Pipeline exclude(SchemaChangeEventType type) {
    accepted.remove(type);
    return this;
  }

  static DataSink create(Map<String, String> sink, Map<String, String> settings) {
    Factory factory =
        ServiceLoader.load(Factory.class).stream()
            .map(ServiceLoader.Provider::get)
            .filter(found -> found.identifier().equals("delta"))
            .findFirst()
            .orElseThrow();
    return ((DataSinkFactory) factory)
        .createDataSink(
            new FactoryHelper.DefaultContext(
                Configuration.fromMap(sink),
                Configuration.fromMap(settings),
                Pipeline.class.getClassLoader()));
  }

  @SuppressWarnings("unchecked")
  void run(Script script) throws Exception {
    Configuration pipeline = Configuration.fromMap(settings);
    boolean batch = pipeline.get(PIPELINE_EXECUTION_RUNTIME_MODE) == RuntimeExecutionMode.BATCH;
    StreamExecutionEnvironment env = environment(batch, script.failures());
    int parallelism = env.getParallelism();
    String uid = settings.getOrDefault("operator.uid.prefix", "");
    uid = uid.isEmpty() ? "$$_schema_operator_$$" : uid + "-schema-operator";
    OperatorID registry = new OperatorID(StreamGraphHasherV2.generateUserSpecifiedHash(uid));
    DataSink dataSink = create(sink, settings);
    MetadataApplier applier =
        dataSink.getMetadataApplier().setAcceptedSchemaEvolutionTypes(accepted);
    var hash = dataSink.getDataChangeEventHashFunctionProvider(parallelism);

    // As when a log is read, one subtask has all the events, and the others have none.
    DataStream<Event> events = script.source(env).global();
    SingleOutputStreamOperator<Event> evolved =
        batch
            ? events.transform(
                "schemas",
                new EventTypeInfo(),
                new BatchSchemaOperator(List.of(), RouteMode.ALL_MATCH, applier, "UTC"))
            : events.transform(
                "schemas",
                new EventTypeInfo(),
                new SchemaOperatorFactory(
                    applier,
                    List.of(),
                    RouteMode.ALL_MATCH,
                    Duration.ofMinutes(2),
                    pipeline.get(PIPELINE_SCHEMA_CHANGE_BEHAVIOR),
                    "UTC"));
    events =
        script
            .failWhereDue(evolved.uid(uid))
            .transform(
                "partition",
                new PartitioningEventTypeInfo(),
                batch
                    ? new BatchRegularPrePartitionOperator(parallelism, hash)
                    : new RegularPrePartitionOperator(registry, parallelism, hash))
            .partitionCustom(new EventPartitioner(), new PartitioningEventKeySelector())
            .map(new PostPartitionProcessor(), new EventTypeInfo());
    Sink<Event> writer = ((FlinkSinkProvider) dataSink.getEventSinkProvider()).getSink();
    ((SupportsPreWriteTopology<Event>) writer)
        .addPreWriteTopology(events)
        .transform(
            "writer",
            CommittableMessageTypeInfo.noOutput(),
            new DataSinkWriterOperatorFactory<>(writer, batch, registry));
    env.execute();
    assertThat(script.failures()).as("failures that never came").isZero();
  }

  private static StreamExecutionEnvironment environment(boolean batch, long failures) {
    Map<String, String> config = new HashMap<>();
    config.put("execution.runtime-mode", batch ? "batch" : "streaming");
    config.put("restart-strategy.type", "fixed-delay");
    // A failure after a rename takes a second restart.
    config.put("restart-strategy.fixed-delay.attempts", "" + 2 * failures);
    config.put("restart-strategy.fixed-delay.delay", "0 s");
    if (!batch) {
      config.put("execution.checkpointing.interval", "50 ms");
    }
    return StreamExecutionEnvironment.getExecutionEnvironment(
        org.apache.flink.configuration.Configuration.fromMap(config));
  }
}
