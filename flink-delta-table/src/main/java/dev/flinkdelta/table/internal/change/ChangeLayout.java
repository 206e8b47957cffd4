package dev.flinkdelta.table.internal.change;

import java.io.Serializable;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/**
 * The rows that a statement's query yields, one for each row that changes: the new values, then in
 * a MERGE the index of the effect, then the old row's file and position, NULL for an insert.
 *
 * @param mayRepeat whether one row may come several times, since all would delete it
 */
public record ChangeLayout(
    RowType type, List<ClauseEffect> effects, boolean merge, boolean mayRepeat)
    implements Serializable {
  /** In place of an effect: the MERGE's source has a key that it lacked when it was planned. */
  public static final int UNFORESEEN_KEY = -1;

  public ChangeLayout {
    effects = List.copyOf(effects);
  }

  int effectOf(RowData change) {
    return merge ? change.getInt(type.getFieldCount() - 3) : 0;
  }

  int fileField() {
    return type.getFieldCount() - 2;
  }

  int positionField() {
    return type.getFieldCount() - 1;
  }

  boolean has(ClauseEffect.Kind kind) {
    return effects.stream().anyMatch(effect -> effect.kind() == kind);
  }
}
