package dev.flinkdelta.rows.internal.merge;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.rows.internal.merge.MergeColumns.Group;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Applies changes to rows as a table's merge engine says. Both have all the table's columns. A
 * change also names its absent columns, about which it says nothing, not even NULL.
 *
 * <p>A result may point into its inputs, and has no value in generated columns.
 */
public final class RowMerger {
  private final MergeEngine engine;
  private final boolean removesOnDelete;
  private final boolean needsOldRows;
  private final MergeColumns columns;
  private final RowData.FieldGetter[] getters;
  private final List<Comparator<@Nullable Object>> orders = new ArrayList<>();
  private final List<Supplier<@Nullable Object>> defaults;
  private final boolean associative;

  /**
   * Prepares for a table, or refuses its settings.
   *
   * @param ordering the job's ordering columns, which count if the table's engine is {@code
   *     deduplicate}
   * @param defaults the value of each column in a new row, if the change says nothing about it
   */
  public RowMerger(
      Metadata table,
      List<String> key,
      List<String> ordering,
      List<Supplier<@Nullable Object>> defaults) {
    MergeSettings settings = MergeSettings.of(table);
    this.engine = settings.engine();
    this.removesOnDelete = settings.removesOnDelete();
    this.needsOldRows = settings.needsOldRows();
    this.columns =
        new MergeColumns(
            table.schema(), settings, key, settings.merges() ? settings.sequence() : ordering);
    this.defaults = List.copyOf(defaults);
    this.getters = new RowData.FieldGetter[defaults.size()];
    for (int i = 0; i < getters.length; i++) {
      LogicalType type = columns.type.getTypeAt(i).copy(true);
      getters[i] = RowData.createFieldGetter(type, i);
      orders.add(Comparator.nullsFirst(Aggregators.order(type)));
    }
    // Whether a change is late depends on the current row, and so may what it adds to a total.
    // A product of decimals is rounded at each step.
    this.associative =
        engine != MergeEngine.DEDUPLICATE
            && settings.sequence().isEmpty()
            && !(engine == MergeEngine.PARTIAL_UPDATE && needsOldRows)
            && Arrays.stream(columns.aggregators)
                .noneMatch(it -> it != null && it.function() == AggregateFunction.PRODUCT);
  }

  public static boolean retracts(RowData change) {
    return change.getRowKind() == RowKind.DELETE || change.getRowKind() == RowKind.UPDATE_BEFORE;
  }

  /** Returns why the engine cannot take a retraction, and the remedy, or null if it can. */
  public @Nullable String refusal(RowKind kind, BitSet absent) {
    if (engine == MergeEngine.FIRST_ROW) {
      return "the merge engine first-row cannot take a row back. Set 'ignore-delete' = 'true'";
    } else if (engine == MergeEngine.DEDUPLICATE
        || (kind == RowKind.DELETE && removesOnDelete)
        || ignores(kind)) {
      return null;
    } else if (engine == MergeEngine.PARTIAL_UPDATE && columns.groups.size() == 1) {
      return "a partial update does not know what a delete should clear. Set 'ignore-delete' or '%s' to 'true', or declare sequence groups"
          .formatted(MergeProperties.REMOVE_PARTIAL);
    }
    for (int i = absent.nextClearBit(0); i < getters.length; i = absent.nextClearBit(i + 1)) {
      Aggregator aggregator = columns.aggregators[i];
      if (aggregator != null && aggregator.retract() == null) {
        return "the function %s of column `%s` cannot take a value back. Set 'fields.%2$s.ignore-retract' = 'true'"
            .formatted(aggregator.function(), columns.name(i));
      }
    }
    return null;
  }

  /** Without totals, the second half of an update says all that a partial update needs. */
  private boolean ignores(RowKind kind) {
    return kind == RowKind.UPDATE_BEFORE
        && engine == MergeEngine.PARTIAL_UPDATE
        && (!needsOldRows || columns.groups.size() == 1);
  }

  /**
   * Returns the key's next row, or null if it has none. That is the current row itself if the
   * engine passes over the change.
   *
   * @throws BadRowException if a total overflows, or a retraction has a {@link #refusal}
   */
  public @Nullable RowData apply(@Nullable RowData current, RowData change, BitSet absent) {
    if (retracts(change)) {
      String refusal = refusal(change.getRowKind(), absent);
      if (refusal != null) {
        throw new BadRowException(refusal);
      }
      return ignores(change.getRowKind()) ? current : retract(current, change, absent);
    } else if (current != null
        && (engine == MergeEngine.FIRST_ROW
            || (engine == MergeEngine.DEDUPLICATE
                && isLate(columns.groups.get(0), current, change)))) {
      return current;
    }
    GenericRowData row = start(current, change, absent);
    for (Group group : columns.groups) {
      if (!group.optional() || hasSequence(group, change)) {
        add(group, current, change, absent, row);
      }
    }
    return row;
  }

  /**
   * Returns one change that does to any row what two in turn would, or null if there is none. Both
   * have the same absent columns.
   */
  public @Nullable RowData combine(RowData earlier, RowData later, BitSet absent) {
    if (!associative || retracts(earlier) || retracts(later)) {
      return null;
    }
    try {
      return apply(earlier, later, absent);
    } catch (BadRowException overflow) {
      // The two may still fit the current row, one after the other.
      return null;
    }
  }

  private void add(
      Group group, @Nullable RowData current, RowData change, BitSet absent, GenericRowData row) {
    boolean first = current == null || (group.optional() && !hasSequence(group, current));
    boolean late = current != null && isLate(group, current, change);
    for (int i : group.columns()) {
      if (!absent.get(i)) {
        Aggregator aggregator = columns.aggregators[i];
        Object value = getters[i].getFieldOrNull(change);
        Object total = row.getField(i);
        row.setField(
            i,
            first && total == null
                ? aggregator.first(value)
                : late ? aggregator.addBefore(total, value) : aggregator.add().apply(total, value));
      }
    }
    if (!late) {
      copySequence(group, change, absent, row);
    }
  }

  private @Nullable RowData retract(@Nullable RowData current, RowData change, BitSet absent) {
    boolean deletes = change.getRowKind() == RowKind.DELETE;
    if (engine == MergeEngine.DEDUPLICATE) {
      return current != null && isLate(columns.groups.get(0), current, change) ? current : null;
    } else if ((deletes && removesOnDelete) || (current == null && !needsOldRows)) {
      return null;
    }
    GenericRowData row = start(current, change, absent);
    for (Group group : columns.groups) {
      if (group.optional() ? !hasSequence(group, change) : engine == MergeEngine.PARTIAL_UPDATE) {
        continue;
      }
      boolean late = current != null && isLate(group, current, change);
      if (deletes && group.removesRow() && !late) {
        return null;
      }
      for (int i : group.columns()) {
        Aggregator aggregator = columns.aggregators[i];
        if (!absent.get(i) && !(late && aggregator.function().keepsTheLatest())) {
          row.setField(
              i,
              requireNonNull(aggregator.retract())
                  .apply(row.getField(i), getters[i].getFieldOrNull(change)));
        }
      }
      if (!late) {
        copySequence(group, change, absent, row);
      }
    }
    return row;
  }

  private GenericRowData start(@Nullable RowData current, RowData change, BitSet absent) {
    GenericRowData row = new GenericRowData(getters.length);
    if (current == null) {
      absent.stream().forEach(i -> row.setField(i, defaults.get(i).get()));
    } else {
      for (Group group : columns.groups) {
        copy(group.sequence(), current, row);
        copy(group.columns(), current, row);
      }
    }
    copy(columns.key, change, row);
    return row;
  }

  private void copy(int[] some, RowData from, GenericRowData to) {
    for (int i : some) {
      to.setField(i, getters[i].getFieldOrNull(from));
    }
  }

  private void copySequence(Group group, RowData change, BitSet absent, GenericRowData to) {
    for (int i : group.sequence()) {
      if (!absent.get(i)) {
        to.setField(i, getters[i].getFieldOrNull(change));
      }
    }
  }

  private static boolean hasSequence(Group group, RowData row) {
    for (int i : group.sequence()) {
      if (!row.isNullAt(i)) {
        return true;
      }
    }
    return false;
  }

  /** NULL is the lowest value, and of two equal sequences the later change counts as newer. */
  private boolean isLate(Group group, RowData current, RowData change) {
    for (int i : group.sequence()) {
      int order =
          orders
              .get(i)
              .compare(getters[i].getFieldOrNull(change), getters[i].getFieldOrNull(current));
      if (order != 0) {
        return order < 0;
      }
    }
    return false;
  }
}
