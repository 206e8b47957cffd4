package dev.flinkdelta.source.internal.reader;

import dev.flinkdelta.core.internal.expr.Bounds;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.scan.CharPredicates;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.types.FlinkValues;
import dev.flinkdelta.format.internal.types.LimitedStrings;
import dev.flinkdelta.source.internal.spec.ScanColumn;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Reads Spark's CHAR columns as Spark does: padded with spaces. To Flink a padded value differs
 * from the constant {@code 'ab'}, so the scan itself applies the terms of its filter that name one.
 */
final class CharColumns {
  private final List<ScanColumn> compared = new ArrayList<>();
  private final Map<ColumnPath, Function<RowData, Bounds>> values = new HashMap<>();
  private final Predicate filter;
  private final @Nullable UnaryOperator<RowData> padding;

  /** Takes the position in the rows that are read from which {@link #compared} follows. */
  CharColumns(ScanSpec spec, int firstCompared) {
    StructType schema = spec.metadata().schema();
    Predicate terms =
        Predicate.and(
            conjuncts(spec.query().filter())
                .filter(term -> !new CharPredicates(schema, term).isEmpty())
                .toList());
    CharPredicates chars = new CharPredicates(schema, terms);
    filter = chars.forValues(column -> true);
    for (ColumnPath column : terms.columns()) {
      LogicalType type =
          schema.find(column).map(field -> FlinkTypes.toFlink(field.type(), true)).orElse(null);
      if (type == null) {
        continue;
      }
      RowData.FieldGetter getter = RowData.createFieldGetter(type, firstCompared + compared.size());
      compared.add(new ScanColumn.Data(column, type));
      values.put(
          column,
          row ->
              Bounds.exactly(
                  chars.pad(column, FlinkValues.toCore(getter.getFieldOrNull(row), type))));
    }
    padding = padding(schema, spec.query().columns());
  }

  private static Stream<Predicate> conjuncts(Predicate filter) {
    return filter instanceof Predicate.And and
        ? and.terms().stream().flatMap(CharColumns::conjuncts)
        : Stream.of(filter);
  }

  private static @Nullable UnaryOperator<RowData> padding(
      StructType schema, List<ScanColumn> columns) {
    Map<Integer, UnaryOperator<Object>> edits = new HashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      if (columns.get(i) instanceof ScanColumn.Data data && schema.find(data.path()).isPresent()) {
        edits.compute(
            i,
            (index, none) ->
                LimitedStrings.ofField(
                    schema.along(data.path()).orElseThrow(),
                    data.type(),
                    (path, limit) -> limit.padded() ? limit::pad : null));
      }
    }
    return LimitedStrings.ofRows(
        RowType.of(columns.stream().map(ScanColumn::type).toArray(LogicalType[]::new)), edits);
  }

  /** Returns the columns that {@link #matches} needs besides those that the job wants. */
  List<ScanColumn> compared() {
    return compared;
  }

  boolean matches(RowData row) {
    return filter.mightMatch(
        column -> values.getOrDefault(column, absent -> Bounds.ALL_NULL).apply(row));
  }

  RowData pad(RowData row) {
    return padding == null ? row : padding.apply(row);
  }
}
