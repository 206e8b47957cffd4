package dev.flinkdelta.table.internal.alter;

import static dev.flinkdelta.core.internal.types.StringLimits.step;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.StringLimit;
import dev.flinkdelta.core.internal.types.StringLimits;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Lifts or raises the length of Spark's CHAR or VARCHAR when its type is changed. */
record LimitChange(TableEditor table) {

  void apply(ColumnPath path, LogicalType wanted) {
    if (!wanted.isAnyOf(LogicalTypeRoot.CHAR, LogicalTypeRoot.VARCHAR)) {
      // Flink shows a limited field as STRING, so restating its ROW must not lift the limit.
      return;
    }
    StructType schema = table.metadata().schema();
    List<StructField> columns = new ArrayList<>(schema.fields());
    int index = NestedFields.indexOf(columns, path.names().get(0));
    Map<List<String>, StringLimit> limits = StringLimits.of(columns.get(index));
    List<String> place = placeOf(path, schema);
    StringLimit old = limits.remove(place);
    if (old == null) {
      return;
    }
    int length = LogicalTypeChecks.getLength(wanted);
    StringLimit limit = new StringLimit(length, wanted.is(LogicalTypeRoot.CHAR));
    if (length < old.length() || (limit.padded() && !limit.equals(old))) {
      throw new DeltaException(
          "`%s` cannot change from %s to %s. Choose STRING, or a VARCHAR that is at least as long."
              .formatted(path, old, limit));
    } else if (length != VarCharType.MAX_LENGTH) {
      limits.put(place, limit);
    }
    columns.set(index, StringLimits.with(columns.get(index), limits));
    table.update(table.metadata().withSchema(new StructType(columns)));
  }

  private static List<String> placeOf(ColumnPath path, StructType schema) {
    List<String> place = List.of();
    for (int i = 1; i < path.names().size(); i++) {
      String name = path.names().get(i);
      ColumnPath parent = new ColumnPath(path.names().subList(0, i));
      place =
          step(
              place,
              NestedFields.typeAt(schema, parent) instanceof StructType struct
                  ? struct.find(name).orElseThrow().physicalName()
                  : name.toLowerCase(Locale.ROOT));
    }
    return place;
  }
}
