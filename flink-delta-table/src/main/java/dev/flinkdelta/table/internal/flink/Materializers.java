package dev.flinkdelta.table.internal.flink;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.internal.flink.MendedMaterializer.Mode;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.table.data.RowData;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the planner's materializer before a sink, and puts a {@link MendedMaterializer} in its
 * place. The graph keeps its shape and its uids, so the savepoints of either restore the other.
 */
public final class Materializers {
  private static final Logger LOG = LoggerFactory.getLogger(Materializers.class);

  /** What a table needs of the changes that it gets. */
  public enum Need {
    LATEST_ROWS,
    /** An ordering column decides between the changes. */
    ORDERED_ROWS,
    /**
     * Each change as it is. A materializer would repeat or swallow some, and so falsify a total.
     */
    NO_MATERIALIZER
  }

  private Materializers() {}

  /** Returns what the sink should read in place of {@code last}. */
  @SuppressWarnings("unchecked")
  public static Transformation<RowData> mend(
      Transformation<RowData> last, Need need, String table) {
    if (!(last instanceof OneInputTransformation<?, ?>)) {
      return last;
    }
    var step = (OneInputTransformation<RowData, RowData>) last;
    var input = (Transformation<RowData>) step.getInputs().get(0);
    StreamOperatorFactory<RowData> factory = step.getOperatorFactory();
    if (step.getName().startsWith("StreamRecordTimestampInserter")) {
      Transformation<RowData> mended = mend(input, need, table);
      return mended.equals(input) ? step : copy(step, mended, factory);
    } else if (!step.getName().startsWith("SinkMaterializer")) {
      return step;
    } else if (need == Need.NO_MATERIALIZER) {
      if (MendedMaterializer.resolvesConflicts(factory)) {
        throw new DeltaException(
            "Cannot write to %s with this ON CONFLICT clause, because the table's merge options decide between changes. Use DO DEDUPLICATE, or leave the clause out."
                .formatted(table));
      }
      return input;
    } else if (!MendedMaterializer.canMend(factory)) {
      LOG.warn(
          "Flink will drop each delete of a row that this job did not write to {}. Declare the PRIMARY KEY on the source table too, or leave 'table.exec.sink.upsert-materialize-strategy' at LEGACY.",
          table);
      return step;
    }
    Mode mode =
        !isMirror(input)
            ? Mode.QUERY
            : need == Need.ORDERED_ROWS ? Mode.ORDERED_MIRROR : Mode.MIRROR;
    return copy(step, input, new MendedMaterializer(factory, mode));
  }

  /** Tells whether the changes are those of one source, with no keyed operator on their way. */
  private static boolean isMirror(Transformation<?> changes) {
    return changes.getTransitivePredecessors().stream()
        .noneMatch(
            step ->
                step.getInputs().size() > 1
                    || (step instanceof OneInputTransformation<?, ?> operator
                        && operator.getStateKeySelector() != null));
  }

  private static Transformation<RowData> copy(
      OneInputTransformation<RowData, RowData> step,
      Transformation<RowData> input,
      StreamOperatorFactory<RowData> factory) {
    OneInputTransformation<RowData, RowData> copy =
        new OneInputTransformation<>(
            input,
            step.getName(),
            factory,
            step.getOutputType(),
            step.getParallelism(),
            step.isParallelismConfigured());
    copy.setStateKeySelector(step.getStateKeySelector());
    copy.setStateKeyType(step.getStateKeyType());
    copy.setDescription(step.getDescription());
    if (step.getUid() != null) {
      copy.setUid(step.getUid());
    }
    return copy;
  }
}
