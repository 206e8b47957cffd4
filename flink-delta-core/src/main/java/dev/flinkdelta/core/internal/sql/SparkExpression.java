package dev.flinkdelta.core.internal.sql;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.expr.ComputedPredicate;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.StructType;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A Spark SQL expression from a table's metadata or an option, evaluated as Spark's ANSI mode does.
 *
 * <p>What cannot be evaluated exactly is refused by name when it is compiled.
 */
public final class SparkExpression {
  private final String text;
  private final Term term;
  private final List<ColumnPath> columns;
  private final ZoneId zone;

  private SparkExpression(String text, Term term, List<ColumnPath> columns, ZoneId zone) {
    this.text = text;
    this.term = term;
    this.columns = List.copyOf(columns);
    this.zone = zone;
  }

  public static SparkExpression compile(String text, StructType schema, ZoneId zone) {
    return explaining(
        text,
        () -> {
          Parser parser = new Parser(new ExpressionScanner(text), schema, zone);
          return new SparkExpression(text, parser.parse(), parser.columns(), zone);
        });
  }

  /** Compiles an expression that must be a BOOLEAN. */
  public static SparkExpression condition(String text, StructType schema, ZoneId zone) {
    SparkExpression parsed = compile(text, schema, zone);
    return parsed.with(term -> Logic.requireBoolean(term));
  }

  /** Returns the text with its clock functions replaced by one time, wherever it is evaluated. */
  public static String at(String text, Instant now, ZoneId zone) {
    Map<String, String> clocks =
        Map.of(
            "current_date", "DATE '" + LocalDate.ofInstant(now, zone) + "'",
            "current_timestamp", "TIMESTAMP '" + now + "'",
            "now", "TIMESTAMP '" + now + "'",
            "localtimestamp", "TIMESTAMP_NTZ '" + LocalDateTime.ofInstant(now, zone) + "'");
    return explaining(text, () -> new ExpressionScanner(text).replaceCalls(clocks));
  }

  /** Tells whether an expression calls a clock function. */
  public static boolean readsClock(String text) {
    return !at(text, Instant.EPOCH, ZoneOffset.UTC).equals(text);
  }

  public SparkExpression castTo(DataType type) {
    return with(term -> new Casts(zone).cast(term, type));
  }

  private SparkExpression with(UnaryOperator<Term> change) {
    return explaining(text, () -> new SparkExpression(text, change.apply(term), columns, zone));
  }

  public DataType type() {
    return term.type();
  }

  /** Returns the columns that it reads, spelled as in the schema. */
  public List<ColumnPath> columns() {
    return columns;
  }

  /**
   * Evaluates the expression for one row.
   *
   * @param values gives the value for a position in {@link #columns}; for a column of a nested
   *     type, any object stands for "not null"
   * @throws DeltaException on an overflow, a division by zero or an invalid cast
   */
  public @Nullable Object evaluate(IntFunction<@Nullable Object> values) {
    try {
      return term.eval().on(values);
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      throw failure(text, e);
    }
  }

  /** Returns a predicate that holds for every row where this condition is true. */
  public Predicate skipping() {
    return term.whenTrue();
  }

  /** Returns this whole condition as a predicate, if it reads only partition columns. */
  public Optional<Predicate> onPartitions(StructType partitionColumns) {
    return columns.stream().allMatch(column -> partitionColumns.find(column).isPresent())
        ? Optional.of(
            new ComputedPredicate(columns, new PartitionCondition(text, partitionColumns, zone)))
        : Optional.empty();
  }

  private static <T> T explaining(String text, Supplier<T> step) {
    try {
      return step.get();
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      throw failure(text, e);
    }
  }

  private static DeltaException failure(String text, RuntimeException cause) {
    return new DeltaException(
        "Cannot evaluate ("
            + (text.length() > 300 ? text.substring(0, 300) + "..." : text)
            + "): "
            + cause.getMessage()
            + ".");
  }

  @Override
  public String toString() {
    return text;
  }
}
