package dev.flinkdelta.cdc.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.flink.cdc.common.pipeline.PipelineOptions.PIPELINE_EXECUTION_RUNTIME_MODE;
import static org.apache.flink.cdc.common.pipeline.PipelineOptions.PIPELINE_OPERATOR_UID_PREFIX;
import static org.apache.flink.cdc.common.pipeline.PipelineOptions.PIPELINE_SCHEMA_OPERATOR_UID;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.metastore.Metastores;
import dev.flinkdelta.sink.internal.mirror.MirrorSinks;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.cdc.common.configuration.ConfigOption;
import org.apache.flink.cdc.common.configuration.Configuration;
import org.apache.flink.cdc.common.event.DataChangeEvent;
import org.apache.flink.cdc.common.event.Event;
import org.apache.flink.cdc.common.factories.DataSinkFactory;
import org.apache.flink.cdc.common.function.HashFunctionProvider;
import org.apache.flink.cdc.common.pipeline.RuntimeExecutionMode;
import org.apache.flink.cdc.common.sink.DataSink;
import org.apache.flink.cdc.common.sink.EventSinkProvider;
import org.apache.flink.cdc.common.sink.FlinkSinkProvider;
import org.apache.flink.cdc.common.sink.MetadataApplier;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.shaded.guava31.com.google.common.hash.Hashing;
import org.jspecify.annotations.Nullable;

/**
 * The pipeline sink {@code type: delta}. Its options are those of a Delta catalog and those of the
 * mirroring sink, which check them themselves.
 */
public final class DeltaDataSinkFactory implements DataSinkFactory {
  private static final String WAREHOUSE = "warehouse";

  @Override
  public String identifier() {
    return "delta";
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }

  @Override
  public DataSink createDataSink(Context context) {
    Configuration pipeline = context.getPipelineConfiguration();
    String prefix = pipeline.get(PIPELINE_OPERATOR_UID_PREFIX);
    return new DeltaDataSink(
        new PipelineSink(
            mirror(context.getFactoryConfiguration().toMap()),
            prefix == null ? "delta" : prefix + "-delta",
            registry(pipeline)));
  }

  private static Sink<Event> mirror(Map<String, String> typed) {
    List<String> catalogKeys = Metastores.provider(typed).optionKeys();
    Map<String, String> catalog = new HashMap<>();
    Map<String, String> options = new HashMap<>();
    typed.forEach(
        (key, value) -> {
          boolean ofCatalog = key.equals(Metastores.TYPE) || catalogKeys.contains(key);
          (ofCatalog ? catalog : options).put(key, value);
        });
    if (catalog.containsKey(Metastores.TYPE)) {
      return MirrorSinks.create("*", catalog, options, new EventDecoder());
    }
    String warehouse = catalog.get(WAREHOUSE);
    if (warehouse == null) {
      throw new DeltaException(
          "The Delta sink has no place for its tables. Set 'warehouse' to a folder, or set 'catalog-type'.");
    }
    return MirrorSinks.create(warehouse, null, options, new EventDecoder());
  }

  /** Flink CDC does not tell a sink its schema operator, so this derives the id as it does. */
  @SuppressWarnings("deprecation") // Pipelines may still set the uid itself.
  private static @Nullable OperatorID registry(Configuration pipeline) {
    if (pipeline.get(PIPELINE_EXECUTION_RUNTIME_MODE) == RuntimeExecutionMode.BATCH) {
      return null;
    }
    String prefix = pipeline.get(PIPELINE_OPERATOR_UID_PREFIX);
    String uid =
        prefix == null ? pipeline.get(PIPELINE_SCHEMA_OPERATOR_UID) : prefix + "-schema-operator";
    return new OperatorID(Hashing.murmur3_128(0).hashString(uid, UTF_8).asBytes());
  }

  private record DeltaDataSink(PipelineSink sink) implements DataSink {
    @Override
    public EventSinkProvider getEventSinkProvider() {
      return FlinkSinkProvider.of(sink);
    }

    @Override
    public MetadataApplier getMetadataApplier() {
      return new SchemaChangeCheck();
    }

    @Override
    public HashFunctionProvider<DataChangeEvent> getDataChangeEventHashFunctionProvider() {
      return new TableHash();
    }
  }
}
