package dev.flinkdelta.sink.internal.upsert;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.encode.BinaryRows;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.rows.internal.enforce.IdentityValues;
import dev.flinkdelta.rows.internal.enforce.RowEnforcer;
import dev.flinkdelta.rows.internal.enforce.RowText;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import dev.flinkdelta.rows.internal.merge.RowCast;
import dev.flinkdelta.rows.internal.merge.RowMerger;
import java.io.IOException;
import java.time.ZoneId;
import java.util.BitSet;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Works out a key's next row under a table's engine and rules. Writers and the committer both use
 * it, so they agree. The changes may be of an earlier schema than the table's.
 */
final class KeyMerge {
  /**
   * One key's changes, in order. Each is valid until the next is asked for, and its values longer.
   */
  interface KeyChanges {
    int size();

    BinaryRowData get(int index);

    default void accept(int index) throws IOException {}

    void reject(int index, String reason);
  }

  private final ChangeRows changes;

  /** A second buffer, because a combination points into the first. */
  private final ChangeRows combined;

  private final RowType rowType;
  private final RowCast cast;
  private final RowEnforcer enforcer;
  private final RowMerger merger;
  private final BinaryRows results;
  private final BinaryRows originals;

  /** Takes the key under the table's present names. */
  KeyMerge(TableRef table, Metadata metadata, UpsertKey key, ChangeRows changes, ZoneId zone) {
    this.changes = changes;
    this.combined = new ChangeRows(changes.schema());
    this.rowType = FlinkTypes.toFlink(metadata.schema());
    this.cast = new RowCast(changes.columns(), changes.schema(), metadata.schema());
    this.enforcer =
        RowEnforcer.of(
            table, metadata, rowType, zone, IdentityValues.ofUpserts(table, key.columns()));
    this.results = new BinaryRows(rowType);
    this.originals = new BinaryRows(rowType);
    try {
      this.merger =
          new RowMerger(
              metadata,
              key.columns(),
              key.ordering(),
              metadata.schema().names().stream().map(enforcer::freshDefaultOf).toList());
    } catch (DeltaException e) {
      throw new DeltaException("Cannot write to " + table + ". " + e.getMessage());
    }
  }

  StructType changeSchema() {
    return changes.schema();
  }

  /** Returns the type of the table's rows. */
  RowType rowType() {
    return rowType;
  }

  /** Returns a row that has the change's values in the table's columns. */
  RowData inTable(RowData change) {
    return cast.apply(change);
  }

  /** Returns why the engine cannot take a retraction, if it cannot. */
  @Nullable String refusal(RowData retraction) {
    return merger.refusal(retraction.getRowKind(), absentInTable(retraction));
  }

  /**
   * Returns the row after some changes, or null if there is none. It points into the inputs.
   *
   * <p>A change after which the row would break a rule is rejected. The halves of an update stand
   * or fall together, and the row between them need not keep the rules.
   */
  @Nullable RowData apply(@Nullable RowData current, KeyChanges list) throws IOException {
    RowData row = current;
    for (int from = 0, to; from < list.size(); from = to) {
      boolean update =
          from + 1 < list.size()
              && list.get(from).getRowKind() == RowKind.UPDATE_BEFORE
              && !RowMerger.retracts(list.get(from + 1));
      to = from + (update ? 2 : 1);
      try {
        row = step(row, list, from, to);
      } catch (BadRowException e) {
        for (int i = from; i < to; i++) {
          list.reject(i, e.reason());
        }
        continue;
      }
      for (int i = from; i < to; i++) {
        list.accept(i);
      }
    }
    return row;
  }

  private @Nullable RowData step(@Nullable RowData current, KeyChanges list, int from, int to) {
    RowData next = current;
    for (int i = from; i < to; i++) {
      RowData change = list.get(i);
      next = merger.apply(next, cast.apply(change), absentInTable(change));
    }
    return next == null || isSameObject(next, current) ? next : enforcer.apply(next);
  }

  /** Returns one row for two that have the same key, as a blind append can leave them. */
  RowData join(RowData older, RowData newer) {
    return requireNonNull(merger.apply(older, newer, ChangeRows.NONE_ABSENT));
  }

  /** Returns one change for two, valid until the next is made, or null if they must stay apart. */
  @Nullable BinaryRowData combine(RowData earlier, RowData later) {
    BitSet absent = changes.absent(later);
    RowData both =
        cast.isIdentity() && absent.equals(changes.absent(earlier))
            ? merger.combine(earlier, later, absent)
            : null;
    if (both == null) {
      return null;
    }

    return isSameObject(both, earlier)
        ? (BinaryRowData) earlier
        : combined.of(RowKind.INSERT, both, absent);
  }

  /** Returns a result in the form to store, which is valid until the next call. */
  BinaryRowData toBinary(RowData result) {
    return results.of(result);
  }

  /** Copies a row of the table. */
  BinaryRowData copy(RowData row) {
    BinaryRowData copy = originals.of(row).copy();
    copy.setRowKind(RowKind.INSERT);
    return copy;
  }

  /** Tells whether two rows surely have the same values. */
  boolean isSame(BinaryRowData result, RowData original) {
    return result.equals(originals.of(original));
  }

  String describe(RowData change) {
    return RowText.of(change, changes.columns());
  }

  private BitSet absentInTable(RowData change) {
    BitSet absent = changes.absent(change);
    return cast.isIdentity() ? absent : cast.absent(absent);
  }

  @SuppressWarnings("ReferenceEquality")
  private static boolean isSameObject(RowData a, @Nullable RowData b) {
    return a == b;
  }
}
