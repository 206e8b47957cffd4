package dev.flinkdelta.table.internal.change;

import dev.flinkdelta.core.internal.types.ColumnPath;
import java.io.Serializable;
import java.util.Map;

/**
 * What one clause of a statement does to a row.
 *
 * @param values for each column that it sets, the field of the change row that has the value
 * @param bySource whether the clause is for rows that no source row matches
 * @param keepsFields whether a struct's fields that its new value lacks stay, or become NULL
 */
public record ClauseEffect(
    Kind kind, Map<ColumnPath, Integer> values, boolean bySource, boolean keepsFields)
    implements Serializable {
  public static final ClauseEffect DELETE = new ClauseEffect(Kind.DELETE, Map.of(), false);

  /** The three things that can happen to a row. */
  public enum Kind {
    INSERT,
    UPDATE,
    DELETE
  }

  public ClauseEffect {
    values = Map.copyOf(values);
  }

  public ClauseEffect(Kind kind, Map<ColumnPath, Integer> values, boolean bySource) {
    this(kind, values, bySource, false);
  }
}
