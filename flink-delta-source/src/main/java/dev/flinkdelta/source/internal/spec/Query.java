package dev.flinkdelta.source.internal.spec;

import dev.flinkdelta.core.internal.expr.Predicate;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a job wants of the rows.
 *
 * @param filter exact on partition columns; on others, rows that do not match may still come
 * @param limit the scan may stop after this many rows, but need not
 * @param joinKeys the partition columns whose wanted values Flink sends at run time
 */
public record Query(
    List<ScanColumn> columns,
    Predicate filter,
    long limit,
    @Nullable EventTime eventTime,
    List<String> joinKeys)
    implements Serializable {
  public static final long NO_LIMIT = Long.MAX_VALUE;

  public Query {
    columns = List.copyOf(columns);
    joinKeys = List.copyOf(joinKeys);
  }

  public static Query of(List<ScanColumn> columns) {
    return new Query(columns, Predicate.TRUE, NO_LIMIT, null, List.of());
  }

  /** Tells whether the scan emits the watermark that the table's writers recorded. */
  public boolean followsTableWatermark() {
    return eventTime != null && eventTime.fromTable();
  }

  public Query withColumns(List<ScanColumn> next) {
    return new Query(next, filter, limit, eventTime, joinKeys);
  }

  public Query withFilter(Predicate next) {
    return new Query(columns, next, limit, eventTime, joinKeys);
  }

  public Query withLimit(long next) {
    return new Query(columns, filter, next, eventTime, joinKeys);
  }

  public Query withEventTime(@Nullable EventTime next) {
    return new Query(columns, filter, limit, next, joinKeys);
  }

  public Query withJoinKeys(List<String> next) {
    return new Query(columns, filter, limit, eventTime, next);
  }
}
