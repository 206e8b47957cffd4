package dev.flinkdelta.table.internal.change;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.rows.internal.enforce.IdentityValues;
import dev.flinkdelta.rows.internal.enforce.ReservedIdentities;
import dev.flinkdelta.rows.internal.enforce.RowEnforcer;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Builds the rows of one INSERT or UPDATE effect, and holds them to the table's rules. */
final class NewRows {
  private interface Value {
    /** Takes the change, and the old row or struct that this value is a field of. */
    @Nullable Object of(RowData change, @Nullable RowData old);
  }

  private final ChangePlan plan;
  private final ClauseEffect effect;
  private final List<Value> given = new ArrayList<>();
  private final @Nullable RowEnforcer enforcer;
  private final List<Function<RowData, @Nullable Object>> inTableOrder = new ArrayList<>();

  /** Returns one for each of the plan's effects. That of a DELETE cannot be used. */
  static List<NewRows> forEffects(ChangePlan plan) {
    IdentityValues identities =
        new ReservedIdentities(
            plan.table(), plan.metadata(), DeltaOptions.retryPolicy(plan.options()), false);
    return plan.layout().effects().stream()
        .map(effect -> new NewRows(plan, effect, identities))
        .toList();
  }

  private NewRows(ChangePlan plan, ClauseEffect effect, IdentityValues identities) {
    this.plan = plan;
    this.effect = effect;
    if (effect.kind() == ClauseEffect.Kind.DELETE) {
      enforcer = null;
      return;
    }
    StructType schema = plan.metadata().schema();
    for (ColumnPath path : effect.values().keySet()) {
      if (schema.find(path).isEmpty()) {
        throw plan.refuse("it has no column `" + path + "`. Choose from " + schema.names() + ".");
      }
    }
    RowType table = FlinkTypes.toFlink(schema);
    List<RowType.RowField> input = new ArrayList<>();
    for (int i = 0; i < schema.size(); i++) {
      StructField column = schema.field(i);
      // What is left out here, the enforcer generates or takes from the column's default.
      boolean kept =
          effect.kind() == ClauseEffect.Kind.UPDATE
              && !column.metadata().containsKey(StructField.GENERATION_EXPRESSION);
      if (kept || setsPartOf(ColumnPath.of(column.name()))) {
        input.add(new RowType.RowField(column.name(), table.getTypeAt(i).copy(true)));
        given.add(value(ColumnPath.of(column.name()), table.getTypeAt(i), i));
      }
    }
    enforcer =
        RowEnforcer.of(
            plan.table(),
            plan.metadata(),
            new RowType(input),
            plan.zone(),
            effect.kind() == ClauseEffect.Kind.INSERT ? identities : this::keepIdentity);
    for (RowType.RowField column : table.getFields()) {
      inTableOrder.add(ValueFit.getter(enforcer.outputType(), column));
    }
  }

  /** Returns a row of all the table's columns. It is valid while the arguments are. */
  RowData build(RowData change, @Nullable RowData old) {
    RowData checked;
    try {
      checked = requireNonNull(enforcer).apply(row(given, change, old));
    } catch (BadRowException e) {
      throw plan.refuse("in a new row, " + e.getMessage() + ".");
    }
    GenericRowData row = new GenericRowData(inTableOrder.size());
    for (int i = 0; i < inTableOrder.size(); i++) {
      row.setField(i, inTableOrder.get(i).apply(checked));
    }
    return row;
  }

  private @Nullable LongSupplier keepIdentity(StructField column) {
    if (setsPartOf(ColumnPath.of(column.name()))) {
      throw plan.refuse(
          "`%s` is an identity column, whose values cannot change. List the other columns after SET."
              .formatted(column.name()));
    }
    return null;
  }

  private boolean setsPartOf(ColumnPath path) {
    return effect.values().keySet().stream().anyMatch(set -> set.startsWith(path));
  }

  private Value value(ColumnPath path, LogicalType type, int index) {
    RowData.FieldGetter getter = RowData.createFieldGetter(type.copy(true), index);
    Value kept = (change, old) -> old == null ? null : getter.getFieldOrNull(old);
    for (Map.Entry<ColumnPath, Integer> set : effect.values().entrySet()) {
      if (path.startsWith(set.getKey())) {
        return assigned(path, type, set.getValue(), kept);
      }
    }
    if (!setsPartOf(path)) {
      return kept;
    }
    List<Value> fields = new ArrayList<>();
    for (RowType.RowField field : ((RowType) type).getFields()) {
      fields.add(value(path.child(field.getName()), field.getType(), fields.size()));
    }
    return (change, old) -> row(fields, change, (RowData) kept.of(change, old));
  }

  private Value assigned(ColumnPath path, LogicalType type, int field, Value kept) {
    LogicalType carried = plan.layout().type().getTypeAt(field);
    RowData.FieldGetter getter = RowData.createFieldGetter(carried.copy(true), field);
    ValueFit fit;
    try {
      fit = ValueFit.of(carried, type);
    } catch (IllegalArgumentException e) {
      throw plan.refuse("in `" + path + "`, " + e.getMessage() + ". Declare the table's own type.");
    }
    StructOverlay overlay =
        effect.keepsFields() && carried instanceof RowType from && type instanceof RowType to
            ? new StructOverlay(from, to)
            : null;
    return (change, old) -> {
      Object value = getter.getFieldOrNull(change);
      try {
        return overlay == null
            ? fit.fitNullable(value)
            : overlay.apply((RowData) value, (RowData) kept.of(change, old));
      } catch (ArithmeticException e) {
        throw plan.refuse(
            "%s does not fit `%s`, which is %s. Widen the column, or change the value."
                .formatted(carried.getChildren().isEmpty() ? value : "a number", path, type));
      }
    };
  }

  private static RowData row(List<Value> values, RowData change, @Nullable RowData old) {
    GenericRowData row = new GenericRowData(values.size());
    for (int i = 0; i < values.size(); i++) {
      row.setField(i, values.get(i).of(change, old));
    }
    return row;
  }
}
