package dev.flinkdelta.table.internal.dml;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.StringLimit;
import dev.flinkdelta.core.internal.types.StringLimits;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.table.internal.change.ClauseEffect.Kind;
import dev.flinkdelta.table.internal.guard.Guards;
import dev.flinkdelta.table.internal.sql.SqlText;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;

/**
 * Fails a MERGE that would leave two rows with one primary key, within its own job.
 *
 * <p>A change <i>takes</i> a key if it inserts a row or may give a row another key, and it
 * <i>frees</i> the key of a row that it deletes or moves. A key is doubled if two changes take it,
 * or one takes it while a row of the table <i>holds</i> it and no change frees it.
 */
final class UniqueKeys {
  private final Merge merge;
  private final RowType source;
  private final List<Clause> clauses;
  private final List<Map<ColumnPath, String>> values;
  private final List<JoinKey> joined;
  private final List<StructField> key = new ArrayList<>();

  /** Takes the clauses as {@link MergeScope} spells them, and each one's resolved values. */
  UniqueKeys(
      Merge merge, RowType source, List<Clause> clauses, List<Map<ColumnPath, String>> values) {
    this.merge = merge;
    this.source = source;
    this.clauses = clauses;
    this.values = values;
    TargetTable target = merge.target();
    this.joined = JoinKey.find(merge.condition(), target.alias(), merge.sourceAlias());
    for (String name : Assignments.keyOf(target.spec(), target.snapshot().metadata())) {
      target.schema().find(name).ifPresent(key::add);
    }
  }

  boolean mayBeDoubled() {
    return !key.isEmpty() && anyClause(this::takes);
  }

  /** Returns the columns that {@link #check} needs in each change, for a clause's value. */
  List<String> columns(BiFunction<IntFunction<String>, String, String> byClause) {
    List<String> columns = new ArrayList<>();
    for (int k = 0; k < key.size(); k++) {
      StructField column = key.get(k);
      String none = cast("NULL", column);
      columns.add(byClause.apply(i -> newValue(i, column), none) + " AS new" + k);
      columns.add(oldValue(column) + " AS old" + k);
    }
    return columns;
  }

  /** Returns a query for the changes that fails if they double a key. */
  String check(
      String changes, List<String> carried, String table, KeyBounds bounds, Guards guards) {
    String valueNames = each(carried.size(), i -> "v" + i + ", ", "");
    String rows;
    if (onlyInsertsCanCollide()) {
      rows =
          "SELECT %seffect, old_file, old_position, %s, %s AS takes, 0 AS frees, 0 AS holds FROM (%s)"
              .formatted(valueNames, keys(k -> "new" + k), flag("TRUE", this::takes), changes);
    } else {
      // Each change comes twice: under its new key, and without an effect under its old one.
      rows =
          """
          SELECT %sCASE WHEN is_new THEN effect END AS effect, old_file, old_position,
           %s, %s AS takes, %s AS frees, 0 AS holds
          FROM (%s) CROSS JOIN (VALUES (TRUE), (FALSE)) AS sides (is_new)
          UNION ALL SELECT %sCAST(NULL AS INT), CAST(NULL AS STRING), CAST(NULL AS BIGINT),
           %s, 0, 0, 1 FROM %s WHERE %s"""
              .formatted(
                  valueNames,
                  keys(k -> "CASE WHEN is_new THEN new%1$d ELSE old%1$d END".formatted(k)),
                  flag("is_new", this::takes),
                  flag("NOT is_new", this::frees),
                  changes,
                  each(carried.size(), i -> "CAST(NULL AS " + carried.get(i) + "), ", ""),
                  keys(k -> oldValue(key.get(k))),
                  merge.target().aliased(table),
                  bounds.only(this::boundsNewKeys).targetIsWithin());
    }
    return """
        SELECT %sCASE WHEN takes = 1 AND (takers > 1 OR held > freed) THEN %s ELSE effect END,
         old_file, old_position
        FROM (SELECT *, COUNT(NULLIF(takes, 0)) OVER w AS takers, MAX(holds) OVER w AS held,
          MAX(frees) OVER w AS freed FROM (%s) WINDOW w AS (PARTITION BY %s))
        WHERE effect IS NOT NULL"""
        .formatted(
            valueNames,
            guards.refuse(reason()),
            rows,
            each(key.size(), k -> isFloating(k) ? guards.sortKey("k" + k) : "k" + k, ", "));
  }

  private String reason() {
    String parts =
        each(
            key.size(),
            k ->
                SqlText.string(key.get(k).name() + " = ")
                    + " || COALESCE(CAST(k%d AS STRING), 'NULL')".formatted(k),
            " || ', ' || ");
    return "'two rows would have the primary key ' || "
        + parts
        + " || '. Match on the key, and keep one source row for each, for example with ROW_NUMBER(). Nothing was committed.'";
  }

  /** A source row that matches no row on the key alone has a key that the table lacks. */
  private boolean onlyInsertsCanCollide() {
    return JoinKey.isAllOf(merge.condition(), joined)
        && joined.stream().allMatch(this::boundsNewKeys)
        && !anyClause(i -> takes(i) && clauses.get(i).kind() != Kind.INSERT);
  }

  /** Tells whether each new key has the source's value of a join key in its column. */
  private boolean boundsNewKeys(JoinKey term) {
    return key.stream().anyMatch(c -> c.name().equals(term.target()))
        && !anyClause(i -> takes(i) && !copies(i, term));
  }

  private boolean takes(int clause) {
    return clauses.get(clause).kind() == Kind.INSERT
        || key.stream().anyMatch(column -> mayChange(clause, column.name()));
  }

  private boolean frees(int clause) {
    Kind kind = clauses.get(clause).kind();
    return kind == Kind.DELETE || (kind == Kind.UPDATE && takes(clause));
  }

  private boolean mayChange(int clause, String column) {
    return values.get(clause).keySet().stream().anyMatch(p -> p.startsWith(ColumnPath.of(column)))
        && joined.stream().noneMatch(term -> term.target().equals(column) && copies(clause, term));
  }

  /** Tells whether a clause stores the source's side of a join key, unchanged, in the other. */
  private boolean copies(int clause, JoinKey term) {
    int at = List.copyOf(values.get(clause).keySet()).indexOf(ColumnPath.of(term.target()));
    int from = source.getFieldIndex(term.source());
    if (at < 0 || from < 0) {
      return false;
    }
    Tokens value = Tokens.of(requireNonNull(clauses.get(clause).values()).get(at).value());
    LogicalType given = source.getTypeAt(from).copy(true);
    StructField column = merge.target().schema().find(term.target()).orElseThrow();
    LogicalType stored = typeOf(column);
    return term.isSource(value, merge.sourceAlias())
        && StringLimits.of(column).values().stream().noneMatch(StringLimit::padded)
        && (given.equals(stored)
            || (given.is(LogicalTypeFamily.INTEGER_NUMERIC)
                && stored.is(LogicalTypeFamily.EXACT_NUMERIC))
            || (given.is(LogicalTypeFamily.CHARACTER_STRING)
                && stored.is(LogicalTypeFamily.CHARACTER_STRING)));
  }

  private String newValue(int clause, StructField column) {
    String value = values.get(clause).get(ColumnPath.of(column.name()));
    return value == null || !isKnown(column) ? oldValue(column) : cast(value, column);
  }

  private String oldValue(StructField column) {
    return cast(
        isKnown(column) ? merge.target().sqlAlias() + "." + SqlText.name(column.name()) : "NULL",
        column);
  }

  /** A column that only the writer fills in counts as equal in all rows, which is the safe side. */
  private boolean isKnown(StructField column) {
    return merge.target().spec().schema().getColumn(column.name()).isPresent()
        && !anyClause(
            i ->
                clauses.get(i).kind() == Kind.INSERT
                    && !values.get(i).containsKey(ColumnPath.of(column.name())));
  }

  private String flag(String side, IntPredicate forClause) {
    String terms =
        IntStream.range(0, clauses.size())
            .filter(forClause)
            .mapToObj(i -> " OR effect = " + i)
            .collect(Collectors.joining());
    return "CASE WHEN %s AND (FALSE%s) THEN 1 ELSE 0 END".formatted(side, terms);
  }

  private boolean isFloating(int k) {
    return typeOf(key.get(k)).is(LogicalTypeFamily.APPROXIMATE_NUMERIC);
  }

  private boolean anyClause(IntPredicate test) {
    return IntStream.range(0, clauses.size()).anyMatch(test);
  }

  private String keys(IntFunction<String> value) {
    return each(key.size(), k -> value.apply(k) + " AS k" + k, ", ");
  }

  private static String each(int count, IntFunction<String> text, String separator) {
    return IntStream.range(0, count).mapToObj(text).collect(Collectors.joining(separator));
  }

  private static String cast(String value, StructField column) {
    String cast = "CAST(" + value + " AS " + typeOf(column).asSerializableString() + ")";
    StringLimit limit = StringLimits.of(column).get(List.<String>of());
    return limit != null && limit.padded() ? "RTRIM(" + cast + ")" : cast;
  }

  private static LogicalType typeOf(StructField column) {
    return FlinkTypes.toFlink(column.type(), true);
  }
}
