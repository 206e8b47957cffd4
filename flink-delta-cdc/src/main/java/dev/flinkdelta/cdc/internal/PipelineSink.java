package dev.flinkdelta.cdc.internal;

import java.io.IOException;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.cdc.common.event.Event;
import org.apache.flink.cdc.common.event.FlushEvent;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreWriteTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.jspecify.annotations.Nullable;

/**
 * Attaches the mirroring sink to a pipeline. Flink CDC can only add a writer of its own events, so
 * the mirroring sink branches off before that writer, which is left to answer the flush events.
 *
 * <pre>
 * events ─► AnnounceSchemas ─┬─► the mirroring sink
 *                            └─► flush events ─► Flink CDC's writer
 * </pre>
 */
final class PipelineSink implements Sink<Event>, SupportsPreWriteTopology<Event> {
  private static final long serialVersionUID = 1L;

  private final Sink<Event> mirror;
  private final String uid;
  private final @Nullable OperatorID registry;

  /**
   * @param uid names the mirroring sink's state in savepoints
   * @param registry null in a batch, which has none, and announces each schema once before its rows
   */
  PipelineSink(Sink<Event> mirror, String uid, @Nullable OperatorID registry) {
    this.mirror = mirror;
    this.uid = uid;
    this.registry = registry;
  }

  @Override
  public DataStream<Event> addPreWriteTopology(DataStream<Event> input) {
    DataStream<Event> events = input;
    if (registry != null) {
      events =
          input
              .transform("Announce schemas", input.getType(), new AnnounceSchemas.Factory(registry))
              .uid(uid + "-schemas");
    }
    events.sinkTo(mirror).name("Delta").uid(uid);
    return events.filter(FlushEvent.class::isInstance).name("Flush events").uid(uid + "-flushes");
  }

  @Override
  public SinkWriter<Event> createWriter(WriterInitContext context) throws IOException {
    return new DiscardingSink<Event>().createWriter(context);
  }
}
