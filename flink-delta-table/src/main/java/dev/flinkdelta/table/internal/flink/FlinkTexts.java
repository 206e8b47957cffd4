package dev.flinkdelta.table.internal.flink;

import java.util.Arrays;
import java.util.regex.Pattern;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.table.expressions.AggregateExpression;
import org.apache.flink.util.ExceptionUtils;

/** Reads facts that Flink gives only as text: in an error, a description or a class's name. */
public final class FlinkTexts {
  private static final String PLACE = "line (\\d+), column (\\d+)";

  /** A position in an error. Its groups are the lead-in, one or two places, and a colon. */
  public static final Pattern POSITION =
      Pattern.compile("( ?\\b(?:From|At|at)) " + PLACE + "(?: to " + PLACE + ")?(:?)");

  /** The built-in aggregates that a table's log can answer. */
  public enum Aggregate {
    COUNT_OF_ROWS,
    MIN,
    MAX,
    OTHER
  }

  private FlinkTexts() {}

  /** Tells whether a query names a table, view or function that its session does not have. */
  public static boolean isUnknownObject(Throwable failure) {
    return String.valueOf(failure.getMessage()).matches("(?s).*(Object '.*' not found|No match).*");
  }

  /** Tells whether an INSERT's query has other columns than its table. */
  public static boolean isColumnMismatch(Throwable failure) {
    return String.valueOf(failure.getMessage()).contains("do not match");
  }

  /** Tells whether Flink 1.20 refused a clause, such as PARTITIONED BY, of a table with a query. */
  public static boolean isClauseRefusedWithQuery(Throwable failure) {
    return String.valueOf(failure.getMessage()).contains("AS SELECT syntax does not support");
  }

  /** Tells whether the planner failed while it chose partitions, and so before any job ran. */
  public static boolean isFromPartitionPruning(Throwable failure) {
    return ExceptionUtils.findThrowable(
            failure,
            cause ->
                Arrays.stream(cause.getStackTrace())
                    .anyMatch(
                        frame ->
                            frame.getClassName().endsWith(".PushPartitionIntoTableSourceScanRule")))
        .isPresent();
  }

  /** Tells whether a source stands for aggregates that the planner pushed into it. */
  public static boolean hasPushedAggregates(Transformation<?> source) {
    return String.valueOf(source.getDescription()).contains("aggregates=[");
  }

  /** Identifies an aggregate by the name of its class in the planner. */
  public static Aggregate kindOf(AggregateExpression aggregate) {
    String name = aggregate.getFunctionDefinition().getClass().getName();
    if (!name.startsWith("org.apache.flink.")) {
      return Aggregate.OTHER;
    } else if (name.endsWith(".Count1AggFunction")) {
      return Aggregate.COUNT_OF_ROWS;
    } else if (name.endsWith("MaxAggFunction")) {
      return Aggregate.MAX;
    }
    return name.endsWith("MinAggFunction") ? Aggregate.MIN : Aggregate.OTHER;
  }
}
