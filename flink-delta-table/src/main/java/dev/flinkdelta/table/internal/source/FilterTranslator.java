package dev.flinkdelta.table.internal.source;

import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.AND;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.CAST;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.IS_FALSE;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.IS_NOT_NULL;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.IS_NULL;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.IS_TRUE;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.LIKE;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.NOT;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.OR;

import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.expr.Predicate.Op;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.Types;
import dev.flinkdelta.source.internal.spec.ScanColumn;
import dev.flinkdelta.table.internal.dialect.InListFunction;
import dev.flinkdelta.table.internal.flink.FactoredFilters;
import dev.flinkdelta.table.internal.source.Comparisons.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.NestedFieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/** Turns Flink's filters into predicates for skipping. What it cannot follow skips nothing. */
public final class FilterTranslator {
  private static final Map<FunctionDefinition, Op> OPERATORS =
      Map.of(
          BuiltInFunctionDefinitions.EQUALS, Op.EQ,
          BuiltInFunctionDefinitions.NOT_EQUALS, Op.NE,
          BuiltInFunctionDefinitions.LESS_THAN, Op.LT,
          BuiltInFunctionDefinitions.LESS_THAN_OR_EQUAL, Op.LE,
          BuiltInFunctionDefinitions.GREATER_THAN, Op.GT,
          BuiltInFunctionDefinitions.GREATER_THAN_OR_EQUAL, Op.GE);
  private static final Pattern LIKE_PREFIX = Pattern.compile("([^%_\\\\]+)(.*)", Pattern.DOTALL);

  private final Evaluator evaluator;
  private final List<ScanColumn> columns;

  private final boolean evaluationIsExact;

  private FilterTranslator(
      Evaluator evaluator, List<ScanColumn> columns, boolean evaluationIsExact) {
    this.evaluator = evaluator;
    this.columns = columns;
    this.evaluationIsExact = evaluationIsExact;
  }

  /**
   * Makes a translator for a scan, given the columns that the filters' field indexes refer to. A
   * filter that needed the {@link Evaluator} never counts as exact. So Flink still applies it, and
   * a job keeps the operators that its savepoint has.
   */
  static FilterTranslator forScan(Evaluator evaluator, List<ScanColumn> columns) {
    return new FilterTranslator(evaluator, columns, false);
  }

  /**
   * Makes a translator for a DELETE. A filter that needed the {@link Evaluator} counts as exact,
   * which holds for each file on whose partition values it does not fail.
   */
  public static FilterTranslator forDelete(Evaluator evaluator, List<ScanColumn> columns) {
    return new FilterTranslator(evaluator, columns, true);
  }

  public Condition translate(ResolvedExpression filter) {
    return holds(filter, true);
  }

  /** Returns the condition under which an expression has a truth value, and so is not NULL. */
  private Condition holds(ResolvedExpression expression, boolean truth) {
    Condition byBounds = byBounds(expression, truth);
    return byBounds.exact()
        ? byBounds
        : evaluator
            .onPartitions(expression, truth, columns)
            .map(
                test ->
                    new Condition(
                        Predicate.and(List.of(byBounds.predicate(), test)), evaluationIsExact))
            .orElse(byBounds);
  }

  private Condition evaluated(Condition condition) {
    return new Condition(condition.predicate(), condition.exact() && evaluationIsExact);
  }

  private Condition byBounds(ResolvedExpression expression, boolean truth) {
    if (!(expression instanceof CallExpression call)) {
      Column flag = column(expression);
      return flag == null ? Condition.UNKNOWN : Comparisons.compare(flag, Op.EQ, truth);
    }
    FunctionDefinition function = call.getFunctionDefinition();
    List<ResolvedExpression> arguments = call.getResolvedChildren();
    Op op = OPERATORS.get(function);
    if (op != null) {
      return comparison(arguments.get(0), op, arguments.get(1), truth);
    } else if (function.equals(AND) || function.equals(OR)) {
      List<Condition> terms =
          FactoredFilters.operands(call, function).stream()
              .map(term -> holds(term, truth))
              .toList();
      return function.equals(AND) == truth ? Condition.and(terms) : Condition.or(terms);
    } else if (function.equals(NOT)) {
      return holds(arguments.get(0), !truth);
    } else if (function.equals(IS_NULL) || function.equals(IS_NOT_NULL)) {
      return nullTest(arguments.get(0), function.equals(IS_NULL) == truth);
    } else if (truth && (function.equals(IS_TRUE) || function.equals(IS_FALSE))) {
      return holds(arguments.get(0), function.equals(IS_TRUE));
    } else if (truth && function.equals(LIKE) && arguments.size() == 2) {
      return like(arguments.get(0), arguments.get(1));
    } else if (truth && function instanceof InListFunction list) {
      return among(column(arguments.get(0)), list);
    }
    return Condition.UNKNOWN;
  }

  private Condition comparison(
      ResolvedExpression left, Op op, ResolvedExpression right, boolean truth) {
    boolean flipped = column(left) == null;
    Column column = column(flipped ? right : left);
    ResolvedExpression other = flipped ? left : right;
    Object typed = literal(other);
    Object literal =
        column == null
            ? null
            : Comparisons.readText(column, typed != null ? typed : evaluator.constant(other));
    // With NaN, that a comparison is false does not make its opposite true.
    if (column == null
        || literal == null
        || (!truth && column.declared().is(LogicalTypeFamily.APPROXIMATE_NUMERIC))) {
      return Condition.UNKNOWN;
    }
    Op applied = flipped ? op.flip() : op;
    Condition condition = Comparisons.compare(column, truth ? applied : applied.negate(), literal);
    return literal.equals(typed) ? condition : evaluated(condition);
  }

  private static Condition among(@Nullable Column column, InListFunction list) {
    return column == null
        ? Condition.UNKNOWN
        : Condition.or(
            list.valuesLike(column.declared().getDefaultConversion()).stream()
                .map(value -> Comparisons.compare(column, Op.EQ, value))
                .toList());
  }

  private Condition nullTest(ResolvedExpression operand, boolean isNull) {
    Column column = column(operand);
    if (column == null || column.shifted()) {
      return Condition.UNKNOWN;
    }
    ColumnPath path = column.path();
    return new Condition(isNull ? new Predicate.IsNull(path) : new Predicate.IsNotNull(path), true);
  }

  private Condition like(ResolvedExpression operand, ResolvedExpression pattern) {
    Column column = column(operand);
    if (column != null
        && column.stored() == PrimitiveType.STRING
        && literal(pattern) instanceof String text) {
      Matcher parts = LIKE_PREFIX.matcher(text);
      if (parts.matches()) {
        return new Condition(
            new Predicate.StartsWith(column.path(), parts.group(1)), parts.group(2).equals("%"));
      }
    }
    return Condition.UNKNOWN;
  }

  private @Nullable Column column(ResolvedExpression expression) {
    LogicalType type = expression.getOutputDataType().getLogicalType();
    if (expression instanceof FieldReferenceExpression field) {
      return column(field.getFieldIndex(), List.of(), type);
    } else if (expression instanceof NestedFieldReferenceExpression nested) {
      List<String> names = List.of(nested.getFieldNames());
      return column(nested.getFieldIndices()[0], names.subList(1, names.size()), type);
    } else if (expression instanceof CallExpression call
        && call.getFunctionDefinition().equals(CAST)) {
      Column inner = column(call.getResolvedChildren().get(0));
      if (inner != null && isShift(inner, type)) {
        return new Column(inner.path(), inner.stored(), inner.declared(), inner.zone(), true);
      }
      return inner != null && !inner.shifted() && keepsValues(inner.declared(), type)
          ? inner
          : null;
    }
    return null;
  }

  private @Nullable Column column(int index, List<String> inside, LogicalType declared) {
    if (!(columns.get(index) instanceof ScanColumn.Data data)) {
      return null;
    }
    List<String> names = new ArrayList<>(data.path().names());
    names.addAll(inside);
    ColumnPath path = new ColumnPath(names);
    return evaluator
        .metadata()
        .schema()
        .find(path)
        .filter(field -> Types.isScalar(field.type()))
        .map(field -> new Column(path, field.type(), declared, evaluator.zone(), false))
        .orElse(null);
  }

  private static boolean isShift(Column column, LogicalType to) {
    return !column.shifted()
        && column.declared().is(LogicalTypeFamily.TIMESTAMP)
        && to.is(LogicalTypeFamily.TIMESTAMP)
        && !to.is(column.declared().getTypeRoot());
  }

  /** Tells whether a cast, such as the planner adds to compare unlike types, changes no value. */
  private static boolean keepsValues(LogicalType from, LogicalType to) {
    if (from.is(LogicalTypeFamily.EXACT_NUMERIC) && to.is(LogicalTypeFamily.EXACT_NUMERIC)) {
      int moreScale = LogicalTypeChecks.getScale(to) - LogicalTypeChecks.getScale(from);
      int moreDigits = LogicalTypeChecks.getPrecision(to) - LogicalTypeChecks.getPrecision(from);
      return moreScale >= 0
          && moreDigits >= moreScale
          && (to.is(LogicalTypeRoot.DECIMAL) || from.is(LogicalTypeFamily.INTEGER_NUMERIC));
    }
    return from.copy(true).equals(to.copy(true))
        || (from.is(LogicalTypeFamily.TIMESTAMP)
            && from.is(to.getTypeRoot())
            && LogicalTypeChecks.getPrecision(from) <= LogicalTypeChecks.getPrecision(to));
  }

  private static @Nullable Object literal(ResolvedExpression expression) {
    return SparkText.value(expression);
  }
}
