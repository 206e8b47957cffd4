package dev.flinkdelta.table.internal.change;

import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.source.internal.ScanSource;
import dev.flinkdelta.source.internal.spec.Provenance;
import dev.flinkdelta.source.internal.spec.ScanColumn;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import dev.flinkdelta.table.internal.flink.FlinkTexts;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.transformations.SourceTransformation;

/**
 * What a statement's query reads of the table that it changes. It is taken from the finished job,
 * as only that shows what the planner pushed down, and what the subqueries scan.
 *
 * @param version the version whose files the changes refer to
 * @param oldestVersion lower if a subquery was planned just before another writer's commit
 * @param targets holds for every row that may be changed
 * @param rows holds for every row that is read
 * @param alone whether the rows to change are all that is read
 */
record StatementReads(
    long version, long oldestVersion, Predicate targets, Predicate rows, boolean alone)
    implements Serializable {
  /** Looks at a query; {@code latest} is the version for one that does not scan the table. */
  static StatementReads of(DataStream<?> query, TableRef table, long latest) {
    List<ScanSpec> scans = new ArrayList<>();
    boolean unknown = false;
    for (Transformation<?> step : query.getTransformation().getTransitivePredecessors()) {
      if (step instanceof SourceTransformation<?, ?, ?> source
          && source.getSource() instanceof ScanSource scan) {
        if (scan.spec().table().root().equals(table.root())
            && !scan.spec().options().isTimeTravel()) {
          scans.add(scan.spec());
        }
      } else if (step.getInputs().isEmpty()) {
        // An aggregate that was answered from some table's log has left no scan behind.
        unknown |= FlinkTexts.hasPushedAggregates(step);
      }
    }
    List<ScanSpec> locating = scans.stream().filter(StatementReads::locatesRows).toList();
    Optional<ScanSpec> target = locating.stream().max(Comparator.comparingLong(ScanSpec::version));
    long version = target.map(ScanSpec::version).orElse(latest);
    return new StatementReads(
        version,
        scans.stream().mapToLong(ScanSpec::version).reduce(version, Math::min),
        anyFilter(locating),
        unknown ? Predicate.TRUE : anyFilter(scans),
        !unknown && scans.size() <= 1 && isChain(query.getTransformation()));
  }

  private static boolean locatesRows(ScanSpec scan) {
    return scan.query().columns().contains(ScanColumn.of(Provenance.ROW_POSITION));
  }

  private static Predicate anyFilter(List<ScanSpec> scans) {
    return Predicate.or(scans.stream().map(scan -> scan.query().filter()).toList());
  }

  /**
   * Tells whether no operator has two inputs. Counting scans is not enough, because one scan may
   * feed both sides of a join.
   */
  private static boolean isChain(Transformation<?> last) {
    return last.getTransitivePredecessors().stream().allMatch(step -> step.getInputs().size() <= 1);
  }
}
