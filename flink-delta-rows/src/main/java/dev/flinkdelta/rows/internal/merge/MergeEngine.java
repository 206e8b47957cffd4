package dev.flinkdelta.rows.internal.merge;

import java.util.Locale;

/** What a keyed table does with a change to a key that has a row. */
public enum MergeEngine {
  DEDUPLICATE,
  PARTIAL_UPDATE,
  AGGREGATION,
  FIRST_ROW;

  /** Returns the name that users type. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
