package dev.flinkdelta.source.internal.split;

import java.util.Map;

/** Splits for tests that never open them. */
public final class Splits {
  private Splits() {}

  /** Returns a split of a file that has no statistics. */
  public static FileSplit ofVersion(long version) {
    return FileSplit.of(
        new SplitOrigin(SplitOrigin.Kind.CHANGE, version, 0, SplitOrigin.NOTHING_AHEAD),
        new DataFile("part.parquet", 900, Map.of(), DataFile.UNKNOWN_TIME),
        new RowSelection(RowSelection.Kind.ADDED, null, null));
  }
}
