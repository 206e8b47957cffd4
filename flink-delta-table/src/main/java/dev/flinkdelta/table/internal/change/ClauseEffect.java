package dev.flinkdelta.table.internal.change;

import dev.flinkdelta.core.internal.types.ColumnPath;
import java.io.Serializable;
import java.util.Map;

/**
 * What one clause of a statement does to a row.
 *
 * @param values for each column that it sets, the field of the change row that has the value
 * @param bySource whether the clause is for rows that no source row matches
 */
public record ClauseEffect(Kind kind, Map<ColumnPath, Integer> values, boolean bySource)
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
}
