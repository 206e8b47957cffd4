package dev.flinkdelta.sink.internal;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.rows.internal.lineage.TableLineage;
import dev.flinkdelta.rows.internal.options.MirrorOptions;
import dev.flinkdelta.sink.internal.commit.DeltaCommitter;
import dev.flinkdelta.sink.internal.commit.GatherOperator;
import dev.flinkdelta.sink.internal.plan.SinkPlan;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.state.Committable;
import dev.flinkdelta.sink.internal.state.StateSerializers;
import dev.flinkdelta.sink.internal.state.WriteResult;
import dev.flinkdelta.sink.internal.time.TimePlan;
import dev.flinkdelta.sink.internal.write.DeadLetters;
import dev.flinkdelta.sink.internal.write.DeltaSinkWriter;
import dev.flinkdelta.sink.internal.write.SinkInput;
import dev.flinkdelta.sink.internal.write.WriterContext;
import java.io.IOException;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreCommitTopology;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreWriteTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.lineage.LineageVertex;
import org.apache.flink.streaming.api.lineage.LineageVertexProvider;
import org.apache.flink.streaming.api.transformations.WithBoundedness;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Wires the sink: an optional shuffle, the writers, one gather, and the committer. */
public class SinkTopology<T>
    implements Sink<T>,
        SupportsPreWriteTopology<T>,
        SupportsPreCommitTopology<WriteResult, Committable>,
        SupportsCommitter<Committable>,
        LineageVertexProvider {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(SinkTopology.class);

  private final SinkSpec spec;
  private final SinkInput<T> input;

  /** Set whenever a job graph is built, which Flink does before it serializes the sink. */
  private @Nullable SinkPlan plan;

  private TimePlan time = TimePlan.NONE;

  public SinkTopology(SinkSpec spec, SinkInput<T> input) {
    this.spec = spec;
    this.input = input;
    for (ConfigOption<?> option : MirrorOptions.all()) {
      if (spec.options().contains(option) && !input.ownOptions().contains(option)) {
        throw new DeltaException(
            "Cannot write to %s: this kind of sink does not take '%s'. The manual's page on mirroring says which do."
                .formatted(spec, option.key()));
      }
    }
    if (DeadLetters.table(spec).filter(spec.table()::equals).isPresent()) {
      throw new DeltaException(
          "Cannot write to " + spec + ": it is also the 'sink.dead-letter-path'. Use two tables.");
    }
  }

  @Override
  public DataStream<T> addPreWriteTopology(DataStream<T> records) {
    boolean unbounded =
        records.getTransformation().getTransitivePredecessors().stream()
            .anyMatch(
                step ->
                    step instanceof WithBoundedness source
                        && source.getBoundedness() == Boundedness.CONTINUOUS_UNBOUNDED);
    StreamExecutionEnvironment env = records.getExecutionEnvironment();
    boolean checkpoints = env.getCheckpointConfig().isCheckpointingEnabled();
    if (unbounded && !spec.mode().appends()) {
      throw new DeltaException(
          "Cannot replace the rows of %s from an input that never ends, because that is one commit at its end. Run it in batch mode, or append with INSERT INTO."
              .formatted(spec));
    } else if (unbounded && !checkpoints) {
      LOG.warn(
          "Checkpoints are off, so no row appears in {} until the input ends. Set 'execution.checkpointing.interval'.",
          spec);
    }
    time = TimePlan.of(spec, records.getTransformation());
    SinkInput.Prepared<T> prepared = input.prepare(spec, records);
    plan =
        SinkPlan.of(prepared.overwrite())
            .withKey(prepared.key())
            .withJob(
                unbounded && checkpoints,
                env.getConfiguration().get(ExecutionOptions.RUNTIME_MODE)
                    == RuntimeExecutionMode.BATCH);
    return prepared.records();
  }

  @Override
  public SinkWriter<T> createWriter(WriterInitContext context) throws IOException {
    return new DeltaSinkWriter<>(WriterContext.of(spec, requireNonNull(plan), context), input);
  }

  @Override
  public DataStream<CommittableMessage<Committable>> addPreCommitTopology(
      DataStream<CommittableMessage<WriteResult>> results) {
    Transformation<?> writer = results.getTransformation().getInputs().get(0);
    if (writer.getUid() != null) {
      input.nameState(writer, requireNonNull(plan));
    }
    return GatherOperator.addTo(results, spec, time);
  }

  @Override
  public Committer<Committable> createCommitter(CommitterInitContext context) {
    return new DeltaCommitter(
        spec,
        time,
        context.getJobInfo().getJobId().toString(),
        context.getRestoredCheckpointId().orElse(0),
        context.metricGroup());
  }

  @Override
  public SimpleVersionedSerializer<WriteResult> getWriteResultSerializer() {
    return StateSerializers.results();
  }

  @Override
  public SimpleVersionedSerializer<Committable> getCommittableSerializer() {
    return StateSerializers.committables();
  }

  @Override
  public LineageVertex getLineageVertex() {
    return () ->
        Stream.concat(Stream.of(spec.table()), DeadLetters.table(spec).stream())
            .map(table -> TableLineage.of(table.root()))
            .toList();
  }
}
