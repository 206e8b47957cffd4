package dev.flinkdelta.table.internal.sink;

import dev.flinkdelta.table.internal.flink.Materializers;
import java.util.Optional;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Attaches the sink of a keyed table to a streaming query, once the planner's materializer is
 * mended. Flink takes the lineage from one of the two interfaces, and the operators from the other.
 */
record UpsertProvider(
    Sink<RowData> sink, String name, Materializers.Need need, @Nullable Integer parallelism)
    implements DataStreamSinkProvider, SinkV2Provider {

  @Override
  public DataStreamSink<?> consumeDataStream(ProviderContext context, DataStream<RowData> changes) {
    Transformation<RowData> mended = Materializers.mend(changes.getTransformation(), need, name);
    DataStreamSink<RowData> attached =
        new DataStream<>(changes.getExecutionEnvironment(), mended).sinkTo(sink).name(name);
    // The uid and the parallelism are those that the planner gives any sink, so savepoints match.
    context.generateUid("sink").ifPresent(attached::uid);
    attached
        .getTransformation()
        .setParallelism(getParallelism().orElse(mended.getParallelism()), parallelism != null);
    return attached;
  }

  @Override
  public Sink<RowData> createSink() {
    return sink;
  }

  @Override
  public Optional<Integer> getParallelism() {
    return Optional.ofNullable(parallelism);
  }
}
