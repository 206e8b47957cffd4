package dev.flinkdelta.table.internal.source;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.scan.CharPredicates;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.source.internal.spec.Query;
import dev.flinkdelta.table.internal.flink.FactoredFilters;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown.Result;
import org.apache.flink.table.expressions.ResolvedExpression;

/** Decides which of a query's filters a scan takes, and which of them Flink must still apply. */
final class ScanFilters {
  private final Metadata metadata;

  /**
   * The filters of a query, shared between the scan and Flink.
   *
   * @param filter the scan's whole filter from now on
   * @param forPlanner what the scan has accepted, and what is left to Flink
   */
  record Pushed(Predicate filter, Result forPlanner) {}

  ScanFilters(Metadata metadata) {
    this.metadata = metadata;
  }

  /** Adds filters to a query's own. Flink still applies each, unless the scan alone decides it. */
  Pushed push(Query query, List<ResolvedExpression> filters, Evaluator evaluator) {
    FilterTranslator translator = FilterTranslator.forScan(evaluator, query.columns());
    List<Predicate> predicates = new ArrayList<>(List.of(query.filter()));
    List<ResolvedExpression> accepted = new ArrayList<>();
    List<ResolvedExpression> remaining = new ArrayList<>();
    List<ResolvedExpression> implied = new ArrayList<>();
    for (ResolvedExpression filter : filters) {
      Condition condition = translator.translate(filter);
      if (!condition.predicate().equals(Predicate.TRUE)) {
        accepted.add(filter);
        predicates.add(condition.predicate());
      }
      if (!condition.exact() || !isDecidedByScan(condition.predicate())) {
        remaining.add(filter);
      } else if (!namesAChar(condition.predicate())) {
        implied.add(filter);
      }
    }

    return new Pushed(
        Predicate.and(predicates), Result.of(accepted, FactoredFilters.of(remaining, implied)));
  }

  /** The scan compares CHAR columns itself, but is never exact with floating-point numbers. */
  private boolean isDecidedByScan(Predicate predicate) {
    if (predicate instanceof Predicate.And and) {
      return and.terms().stream().allMatch(this::isDecidedByScan);
    }
    return isOnPartitions(predicate)
        || (namesAChar(predicate)
            && predicate.columns().stream()
                .flatMap(column -> metadata.schema().find(column).stream())
                .noneMatch(
                    f -> f.type() == PrimitiveType.FLOAT || f.type() == PrimitiveType.DOUBLE));
  }

  boolean namesAChar(Predicate predicate) {
    return !new CharPredicates(metadata.schema(), predicate).isEmpty();
  }

  boolean isOnPartitions(Predicate predicate) {
    return predicate.columns().stream()
        .allMatch(column -> metadata.isPartitionColumn(column.names().get(0)));
  }
}
