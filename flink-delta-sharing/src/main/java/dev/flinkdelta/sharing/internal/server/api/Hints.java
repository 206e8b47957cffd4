package dev.flinkdelta.sharing.internal.server.api;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.scan.FileFilter;
import dev.flinkdelta.core.internal.sql.SparkExpression;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.sharing.internal.server.config.ServerConfig;
import dev.flinkdelta.sharing.internal.server.http.Parameters;
import dev.flinkdelta.sharing.internal.server.table.PartitionPredicate;
import dev.flinkdelta.sharing.internal.server.table.ServedFile;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A query's predicates and limit. Applying them may keep a file that is not needed, but never drops
 * one that is.
 */
final class Hints {
  private static final int MAX_SQL_HINTS = 100;
  private static final int MAX_SQL_LENGTH = 1000;

  /**
   * The protocol's subset of SQL. It has no functions, so no client can make the server compute.
   */
  private static final Pattern SIMPLE_SQL =
      Pattern.compile(
          "(?i)[( ]*+(?:%1$s *+(?:[<>=]|[<>!]=|<>) *+%1$s|%1$s ++IS ++(?:NOT ++)?NULL)[) ]*+"
              .formatted("(?:`[^`]*+`|(?:DATE *+)?'[^'\\\\]*+'|-?[\\w.]++)"));

  private final Metadata metadata;
  private final List<Predicate> predicates = new ArrayList<>();
  private final List<PartitionPredicate> conditions = new ArrayList<>();
  private final @Nullable FileFilter filter;
  private final boolean readsStats;
  private final long limit;
  private boolean complete = true;

  Hints(Parameters request, Metadata metadata, ServerConfig.Limits limits) {
    this.metadata = metadata;
    for (String sql : request.texts("predicateHints")) {
      complete &= limits.sqlHints() && addSql(sql);
    }
    String json = request.text("jsonPredicateHints");
    if (json != null) {
      JsonPredicates translator = new JsonPredicates(metadata);
      Predicate translated = translator.translate(Parameters.tree(json), false);
      predicates.add(limits.jsonHints() ? translated : Predicate.TRUE);
      complete &= limits.jsonHints() && translator.isComplete();
    }
    Predicate all = Predicate.and(predicates);
    filter =
        all.equals(Predicate.TRUE) ? null : new FileFilter(metadata, all, ZoneId.systemDefault());
    readsStats =
        !all.columns().stream().allMatch(path -> metadata.isPartitionColumn(path.names().get(0)));
    // Rows count towards the limit only if it is sure that they match, and NaN makes it unsure.
    boolean exact =
        complete
            && !readsStats
            && !readsAny(metadata, all.columns(), PrimitiveType.FLOAT, PrimitiveType.DOUBLE);
    Long wanted = request.number("limitHint", 0);
    limit = wanted != null && exact ? wanted : Long.MAX_VALUE;
  }

  private boolean addSql(String sql) {
    if (predicates.size() >= MAX_SQL_HINTS
        || sql.length() > MAX_SQL_LENGTH
        || !SIMPLE_SQL.matcher(sql).matches()) {
      return false;
    }
    SparkExpression condition;
    try {
      condition = SparkExpression.condition(sql, metadata.schema(), ZoneOffset.UTC);
    } catch (DeltaException e) {
      return false;
    }
    // A timestamp literal does not say which time zone the client means.
    if (!(condition.skipping() instanceof Predicate.Leaf leaf)
        || readsAny(metadata, condition.columns(), PrimitiveType.TIMESTAMP)) {
      return false;
    }
    predicates.add(leaf);
    conditions.add(new PartitionPredicate(condition, metadata.schema()));
    return true;
  }

  private static boolean readsAny(
      Metadata metadata, Collection<ColumnPath> columns, DataType... types) {
    return columns.stream()
        .anyMatch(
            path -> List.of(types).contains(metadata.schema().find(path).orElseThrow().type()));
  }

  /** Returns how many matching rows are enough. */
  long limit() {
    return limit;
  }

  boolean mightMatch(ServedFile file) {
    return filter == null || filter.mightMatch(file.describe(readsStats));
  }

  /** Returns how many rows of a file that might match count towards the limit. */
  long matchingRows(ServedFile file) {
    return limit != Long.MAX_VALUE
            && conditions.stream().allMatch(c -> c.holds(file.describe(false)))
        ? file.rows
        : 0;
  }
}
