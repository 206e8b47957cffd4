package dev.flinkdelta.rows.internal.enforce;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.schema.IdentityColumn;
import dev.flinkdelta.core.internal.sql.SparkExpression;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Values;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.types.FlinkValues;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Fills in identity columns, defaults and generated columns. The input's columns keep their
 * positions, and those it lacks follow them.
 */
final class ColumnFiller {
  private final RowType output;
  private final RowData.FieldGetter[] getters;
  private final List<Numbered> numbered = new ArrayList<>();
  private final List<Computed> computed = new ArrayList<>();

  /** An identity column, which gets a new value where the row has none. */
  private record Numbered(
      int position,
      String name,
      boolean byDefault,
      LongSupplier values,
      RowExpression.Column given) {}

  /** A column that we fill; {@code given} is the job's own value, which must then agree. */
  private record Computed(
      int position, String name, String text, RowExpression value, RowExpression.Column given) {}

  private ColumnFiller(
      StructType table,
      RowType input,
      List<StructField> columns,
      Map<String, LongSupplier> identities,
      ZoneId zone) {
    List<RowType.RowField> fields = new ArrayList<>(input.getFields());
    getters = new RowData.FieldGetter[fields.size()];
    for (int i = 0; i < getters.length; i++) {
      getters[i] = RowData.createFieldGetter(input.getTypeAt(i).copy(true), i);
    }
    for (StructField column : columns) {
      int index = FlinkTypes.indexOf(input, column.name());
      LogicalType type = FlinkTypes.toFlink(column.type(), true);
      if (index < 0) {
        fields.add(new RowType.RowField(column.name(), type));
      } else {
        fields.set(index, new RowType.RowField(fields.get(index).getName(), type));
      }
    }
    output = new RowType(false, fields);
    for (StructField column : columns) {
      LongSupplier values = identities.get(column.name());
      if (values != null) {
        numbered.add(
            new Numbered(
                FlinkTypes.indexOf(output, column.name()),
                column.name(),
                IdentityColumn.of(column).orElseThrow().byDefault(),
                values,
                RowExpression.column(ColumnPath.of(column.name()), table, input)));
        continue;
      }
      computed.add(
          new Computed(
              FlinkTypes.indexOf(output, column.name()),
              column.name(),
              textOf(column),
              new RowExpression(expressionOf(column, table, zone), table, output),
              isGenerated(column)
                  ? RowExpression.column(ColumnPath.of(column.name()), table, input)
                  : row -> null));
    }
  }

  /** Returns null if rows are complete as they are. Omitted columns count as absent. */
  static @Nullable ColumnFiller of(
      StructType table,
      RowType input,
      Set<String> omitted,
      Map<String, LongSupplier> identities,
      ZoneId zone) {
    List<StructField> columns = new ArrayList<>();
    for (StructField column : table.fields()) {
      boolean absent =
          FlinkTypes.indexOf(input, column.name()) < 0
              || omitted.stream().anyMatch(column.name()::equalsIgnoreCase);
      if (identities.containsKey(column.name()) || (absent && hasDefault(column))) {
        columns.add(column);
      }
    }
    // Last, because they may be made of defaults.
    table.fields().stream().filter(ColumnFiller::isGenerated).forEach(columns::add);
    return columns.isEmpty() ? null : new ColumnFiller(table, input, columns, identities, zone);
  }

  /** Returns what evaluates a column's default, in Flink's form. */
  static Supplier<@Nullable Object> defaultOf(StructField column, ZoneId zone) {
    if (!hasDefault(column)) {
      return () -> null;
    }
    SparkExpression expression = expressionOf(column, StructType.of(), zone);
    LogicalType type = FlinkTypes.toFlink(column.type(), true);
    return () -> FlinkValues.toFlink(expression.evaluate(slot -> null), type);
  }

  private static boolean hasDefault(StructField column) {
    return !isGenerated(column)
        && column
            .metadataText(StructField.CURRENT_DEFAULT)
            .filter(text -> !text.strip().equalsIgnoreCase("NULL"))
            .isPresent();
  }

  private static boolean isGenerated(StructField column) {
    return column.metadata().containsKey(StructField.GENERATION_EXPRESSION);
  }

  private static String textOf(StructField column) {
    Optional<String> generated = column.metadataText(StructField.GENERATION_EXPRESSION);
    return generated.or(() -> column.metadataText(StructField.CURRENT_DEFAULT)).orElseThrow();
  }

  private static SparkExpression expressionOf(StructField column, StructType table, ZoneId zone) {
    try {
      return SparkExpression.compile(textOf(column), table, zone).castTo(column.type());
    } catch (DeltaException e) {
      String what = isGenerated(column) ? "the generated column" : "the default of";
      throw new DeltaException(what + " `" + column.name() + "`: " + e.getMessage());
    }
  }

  RowType outputType() {
    return output;
  }

  RowData apply(RowData row) {
    GenericRowData complete = new GenericRowData(row.getRowKind(), output.getFieldCount());
    for (int i = 0; i < getters.length; i++) {
      complete.setField(i, getters[i].getFieldOrNull(row));
    }
    for (Numbered column : numbered) {
      Object given = column.given().of(row);
      if (given != null && !column.byDefault()) {
        throw new BadRowException(
            "`%s` is GENERATED ALWAYS AS IDENTITY, but the row gives it a value. Leave the column out"
                .formatted(column.name()));
      }
      complete.setField(column.position(), given != null ? given : column.values().getAsLong());
    }
    for (Computed column : computed) {
      Object value;
      try {
        value = compute(column, complete, column.given().of(row));
      } catch (DeltaException e) {

        throw new BadRowException(
            "`%s` is %s, but %s".formatted(column.name(), column.text(), e.getMessage()));
      }
      complete.setField(
          column.position(), FlinkValues.toFlink(value, output.getTypeAt(column.position())));
    }
    return complete;
  }

  private static @Nullable Object compute(Computed column, RowData row, @Nullable Object given) {
    Object value = column.value().evaluate(row);
    if (given != null && (value == null || Values.compare(given, value) != 0)) {
      throw new BadRowException("the row gives it another value");
    }
    return value;
  }
}
