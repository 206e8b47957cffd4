package dev.flinkdelta.sink.internal.time;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.rows.internal.options.TimeOptions;
import dev.flinkdelta.rows.internal.partition.PartitionCommitPolicy;
import dev.flinkdelta.rows.internal.partition.PartitionRules;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.upkeep.AutoExpiry;
import java.io.Serializable;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What is settled about time when the job graph is built.
 *
 * @param watermarks whether the job's watermarks, if it has any, are recorded
 * @param partitions whether partitions are marked as done or expire, which goes on without rows
 * @param storedExpiry the options of expiry that the table itself held
 */
public record TimePlan(boolean watermarks, boolean partitions, Map<String, String> storedExpiry)
    implements Serializable {
  /** The plan of a sink that records nothing about time. */
  public static final TimePlan NONE = new TimePlan(false, false, Map.of());

  private static final Logger LOG = LoggerFactory.getLogger(TimePlan.class);

  /** Refuses options that the table or the job cannot honour. */
  public static TimePlan of(SinkSpec spec, Transformation<?> input) {
    Configuration options = spec.options();
    Optional<PartitionCommitPolicy> policy = PartitionCommitPolicy.of(options);
    boolean partitions = policy.isPresent() || options.contains(TimeOptions.EXPIRATION_TIME);
    Map<String, String> stored = Map.of();
    if (partitions && spec.catalog() != null) {
      throw new DeltaException(
          "Cannot write to %s: a sink for the many tables of a catalog neither marks nor expires partitions. Leave those options out."
              .formatted(spec));
    } else if (partitions) {
      Metadata table = tableOf(spec);
      PartitionRules.problem(table, options)
          .ifPresent(
              problem -> {
                throw new DeltaException("Cannot write to " + spec + ". " + problem);
              });
      stored = AutoExpiry.storedIn(table);
    }
    boolean watermarks = spec.mode().appends() && options.get(TimeOptions.WATERMARK_ENABLED);
    if (watermarks && hasClockForWatermarks(input)) {
      if (policy.filter(PartitionCommitPolicy::byWatermark).isPresent()) {
        throw new DeltaException(
            "Cannot mark partitions of %s as done by their time: with mini-batches, Flink replaces this query's watermarks by the clock. Set 'table.exec.mini-batch.enabled' = 'false'."
                .formatted(spec));
      }
      LOG.info("{} gets no watermark, because mini-batches replace it by the clock.", spec);
      watermarks = false;
    }
    return new TimePlan(watermarks, partitions, stored);
  }

  /** Returns the table as the job will leave it. */
  private static Metadata tableOf(SinkSpec spec) {
    boolean replaces =
        !spec.mode().appends()
            && (!spec.mode().overwrites() || spec.options().get(DeltaOptions.OVERWRITE_SCHEMA));
    return replaces
        ? spec.definition()
        : spec.table().log().latestIfExists().map(Snapshot::metadata).orElse(spec.definition());
  }

  /**
   * In a query that needs no event time, Flink ends each mini-batch with a watermark that holds the
   * clock's time. Recorded in a table, it would declare rows complete that have yet to come.
   */
  private static boolean hasClockForWatermarks(Transformation<?> input) {
    return input.getTransitivePredecessors().stream()
        .anyMatch(
            step ->
                step instanceof OneInputTransformation<?, ?> operator
                    && operator.getOperatorFactory() instanceof SimpleOperatorFactory<?> factory
                    && factory
                        .getOperator()
                        .getClass()
                        .getSimpleName()
                        .equals("ProcTimeMiniBatchAssignerOperator"));
  }
}
