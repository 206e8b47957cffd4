package dev.flinkdelta.table.internal.guard;

import dev.flinkdelta.table.internal.sql.FlinkSql;
import dev.flinkdelta.table.internal.sql.SqlText;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.table.api.SqlParserException;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.logical.LogicalType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The guards of one statement, as functions that the session has until this is closed.
 *
 * <p>Flink wraps integers around, makes a decimal that is too large NULL, and has no setting for
 * either. So the query is validated once with a {@link TypeProbe} around each {@link Site}, and
 * then gets a guard wherever the types call for one. All else stays as it was typed.
 */
public final class Guards implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Guards.class);
  private static final AtomicLong FUNCTIONS = new AtomicLong();

  private final TableEnvironment env;
  private final String refusal;
  private final Map<String, String> names = new HashMap<>();

  /** Takes the kind of statement and its table, which errors name. */
  public Guards(TableEnvironment env, String statement, Object table) {
    this.env = env;
    this.refusal = "Cannot run " + statement + " on " + table + ": ";
  }

  /**
   * Returns a query that gives the same rows, or fails where a number overflows.
   *
   * @param batch whether to guard sums and comparisons too, which would change a stream's state
   */
  public String protect(String sql, boolean batch) {
    // A stream's views stay, since two INSERTs that share one also share its state.
    String inlined = batch ? InlinedViews.in(env, sql) : sql;
    Optional<String> guarded =
        tryProtect(inlined, batch)
            .or(() -> inlined.equals(sql) ? Optional.empty() : tryProtect(sql, batch));
    if (guarded.isEmpty()) {
      // If the fault is the query's own, Flink reports it with its place in the user's text.
      FlinkSql.query(env, sql);
      LOG.warn("The types in a query are unknown, so its arithmetic is not checked for overflow.");
    }
    return guarded.orElse(sql);
  }

  private Optional<String> tryProtect(String sql, boolean batch) {
    QueryText query = new QueryText(sql);
    List<Site> sites = new ArrayList<>(SiteFinder.find(query));
    SiteGuard guard = new SiteGuard(query, this);
    sites.removeIf(site -> !guard.mayBeNeeded(site, batch));
    // GROUP BY needs an expression to be the same everywhere, so a second try shares the probes.
    for (boolean grouped : List.of(false, true)) {
      try {
        return Optional.of(protect(query, sites, grouped));
      } catch (ValidationException | SqlParserException | TableException e) {
        LOG.debug("A query does not validate with its probes.", e);
      }
    }
    return Optional.empty();
  }

  private String protect(QueryText query, List<Site> sites, boolean grouped) {
    TypeProbe probe = new TypeProbe();
    Map<Object, Integer> idsByKey = new HashMap<>();
    Map<Span, Integer> ids = new HashMap<>();
    List<Span> spans = new ArrayList<>();
    sites.forEach(site -> site.typed().stream().filter(Span::needsProbe).forEach(spans::add));
    spans.sort(Comparator.comparingInt(span -> span.last() - span.first()));
    String function = "probe" + FUNCTIONS.incrementAndGet();
    for (Span span : spans) {
      Object key = grouped ? query.normalized(span) : span;
      idsByKey.putIfAbsent(key, idsByKey.size());
      if (ids.put(span, idsByKey.get(key)) == null) {
        query.wrap(span, name(function, probe) + "(", ", " + ids.get(span) + ")");
      }
    }
    if (!spans.isEmpty()) {
      env.sqlQuery(query.takeEdited());
    }
    SiteGuard guard = new SiteGuard(query, this);
    sites.forEach(site -> guard.add(site, span -> probe.typeOf(ids.getOrDefault(span, -1))));
    return query.takeEdited();
  }

  /** Returns an expression that is the value, and fails if that does not fit a column. */
  public String fit(String value, LogicalType type, String column) {
    return rangeCheck(false) + "(" + value + endOfRangeCheck(type, column);
  }

  /** Fails at once if a constant, given as text, does not fit a column. */
  public void requireFit(String constant, LogicalType type, String column) {
    new RangeCheck(refusal).eval(constant, type.copy(true).asSerializableString(), column);
  }

  /** Returns an expression that Flink groups as Spark groups the number. */
  public String sortKey(String value) {
    return sortKey() + "(" + value + ")";
  }

  /** Returns an INT expression that fails the statement; the reason is an expression too. */
  public String refuse(String reason) {
    return name("refuse", new RefuseFunction(refusal)) + "(" + reason + ")";
  }

  String rangeCheck(boolean lenient) {
    return lenient ? name("try_fit", new RangeCheck(null)) : name("fit", new RangeCheck(refusal));
  }

  static String endOfRangeCheck(LogicalType type, String column) {
    return ", " + literal(type) + ", " + SqlText.string(column) + ")";
  }

  static String literal(LogicalType type) {
    return SqlText.string(type.copy(true).asSerializableString());
  }

  String exactArithmetic() {
    return name("exact", new ExactArithmetic(refusal));
  }

  String sortKey() {
    return name("key", new SortKey());
  }

  private String name(String kind, ScalarFunction function) {
    return names.computeIfAbsent(
        kind,
        key -> {
          String name = "delta_" + kind + "_" + FUNCTIONS.incrementAndGet();
          env.createTemporarySystemFunction(name, function);
          return name;
        });
  }

  @Override
  public void close() {
    names.values().forEach(env::dropTemporarySystemFunction);
  }
}
