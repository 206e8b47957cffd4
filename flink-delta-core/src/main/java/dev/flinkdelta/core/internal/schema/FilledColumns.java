package dev.flinkdelta.core.internal.schema;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.sql.SparkExpression;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Types;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/** The columns that a writer fills by itself: those with a default, generated and identity ones. */
public final class FilledColumns {
  /** Functions that we evaluate, but that Spark refuses in a generated column. */
  private static final Pattern NOT_IN_SPARK =
      Pattern.compile("(?i)\\b(unix|timestamp)_micros\\s*\\(");

  private FilledColumns() {}

  public static boolean isFilled(StructField column) {
    return isComputed(column) || column.metadata().containsKey(StructField.CURRENT_DEFAULT);
  }

  /** Tells a generated or identity column from one that takes any value. */
  public static boolean isComputed(StructField column) {
    return column.metadata().containsKey(StructField.GENERATION_EXPRESSION)
        || column.metadata().containsKey(StructField.IDENTITY_START);
  }

  /**
   * Names a column that is declared to fill itself in a way that the table's does not. The value of
   * a default may differ, as it can be altered while a job runs.
   */
  public static Optional<String> disagreement(StructType declared, StructType table) {
    return declared.fields().stream()
        .filter(FilledColumns::isFilled)
        .filter(
            column ->
                table.find(column.name()).filter(stored -> fillsAlike(column, stored)).isEmpty())
        .map(StructField::name)
        .findFirst();
  }

  private static boolean fillsAlike(StructField declared, StructField stored) {
    Function<StructField, Optional<String>> expression =
        column ->
            column
                .metadataText(StructField.GENERATION_EXPRESSION)
                .map(text -> text.replaceAll("[\\s`]", "").toLowerCase(Locale.ROOT));
    return isFilled(stored)
        && expression.apply(declared).equals(expression.apply(stored))
        && IdentityColumn.of(declared)
            .equals(IdentityColumn.of(stored).map(IdentityColumn::declared));
  }

  /** Refuses a new table with a column that we could not fill, or that Spark would not accept. */
  public static void requireValid(Location table, Metadata metadata) {
    try {
      metadata.schema().fields().forEach(column -> requireValid(metadata, column));
    } catch (DeltaException e) {
      throw new DeltaException("Cannot create " + table + ". " + e.getMessage());
    }
  }

  /** Does the same for one column. */
  public static void requireValid(Metadata table, StructField column) {
    try {
      column
          .metadataText(StructField.GENERATION_EXPRESSION)
          .ifPresent(text -> checkGenerated(table.schema(), column, text));
      column
          .metadataText(StructField.CURRENT_DEFAULT)
          .ifPresent(text -> checkDefault(table.schema(), column, text));
      IdentityColumn.of(column).ifPresent(identity -> checkIdentity(table, column, identity));
    } catch (DeltaException e) {
      throw new DeltaException(
          "Column `" + column.name() + "` cannot be filled that way. " + e.getMessage());
    }
  }

  private static void checkGenerated(StructType schema, StructField column, String text) {
    SparkExpression expression = SparkExpression.compile(text, schema, ZoneOffset.UTC);
    for (ColumnPath used : expression.columns()) {
      if (schema
          .find(used.names().get(0))
          .orElseThrow()
          .metadata()
          .containsKey(StructField.GENERATION_EXPRESSION)) {
        throw new DeltaException(
            "It reads the generated column `" + used + "`. Compute it from the other columns.");
      }
    }
    if (SparkExpression.readsClock(text)) {
      throw new DeltaException("A generated column must not depend on the clock. Use DEFAULT.");
    } else if (NOT_IN_SPARK.matcher(text).find()) {
      throw new DeltaException(
          "Delta allows neither unix_micros() nor timestamp_micros() in a generated column. Compute the value in the query.");
    } else if (!Types.isScalar(column.type())) {
      throw new DeltaException(
          "A generated column must hold single values, not " + column.type() + ".");
    } else if (!expression.type().equals(column.type())) {
      throw new DeltaException(
          "It is %s, but (%s) is %s. Declare it with that type, or CAST the expression."
              .formatted(column.type(), text, expression.type()));
    }
  }

  private static void checkDefault(StructType schema, StructField column, String text) {
    SparkExpression expression = SparkExpression.compile(text, schema, ZoneOffset.UTC);
    DataType from = expression.type();
    DataType to = column.type();
    if (!expression.columns().isEmpty()) {
      throw new DeltaException(
          "A DEFAULT cannot read other columns. Put text in single quotes, or use GENERATED ALWAYS AS (...).");
    } else if ((from == PrimitiveType.BOOLEAN) != (to == PrimitiveType.BOOLEAN)
        && from != PrimitiveType.VOID
        && from != PrimitiveType.STRING
        && to != PrimitiveType.STRING) {
      throw new DeltaException(
          "It is %s, but its default is %s. Give a value of its own type.".formatted(to, from));
    } else if (expression.castTo(to).evaluate(slot -> null) == null && !column.nullable()) {
      throw new DeltaException("It is NOT NULL, but its default is NULL. Give it another.");
    }
  }

  private static void checkIdentity(Metadata table, StructField column, IdentityColumn identity) {
    if (column.type() != PrimitiveType.LONG) {
      throw new DeltaException("An identity column must be BIGINT, not " + column.type() + ".");
    } else if (identity.step() == 0) {
      throw new DeltaException("INCREMENT BY must not be 0.");
    } else if (table.isPartitionColumn(column.name())) {
      throw new DeltaException(
          "Each value of an identity column would be a partition. Partition by another column.");
    }
  }
}
