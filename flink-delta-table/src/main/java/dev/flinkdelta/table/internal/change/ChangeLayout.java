package dev.flinkdelta.table.internal.change;

import dev.flinkdelta.core.internal.action.Metadata;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a statement's query yields, one for each row that changes: the new values, then in
 * a MERGE the index of the effect, then the old row's file and position, NULL for an insert.
 *
 * @param mayRepeat whether one row may come several times, since all would delete it
 * @param schemaChange null unless the statement changes the table's schema too
 */
public record ChangeLayout(
    RowType type,
    List<ClauseEffect> effects,
    boolean merge,
    boolean mayRepeat,
    @Nullable SchemaChange schemaChange)
    implements Serializable {
  /** In place of an effect: the MERGE's source has a key that it lacked when it was planned. */
  public static final int UNFORESEEN_KEY = -1;

  /** The metadata for which a statement was planned, and that which its rows are written for. */
  public record SchemaChange(Metadata before, Metadata after) implements Serializable {}

  public ChangeLayout {
    effects = List.copyOf(effects);
  }

  public ChangeLayout(RowType type, List<ClauseEffect> effects, boolean merge, boolean mayRepeat) {
    this(type, effects, merge, mayRepeat, null);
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
