package dev.flinkdelta.source.internal.split;

/**
 * A cursor, with what gives it its meaning. A restored job keeps all of it, whatever its options
 * say by then.
 *
 * @param lastVersion the version after which the scan ends, or {@link #ENDLESS}
 * @param orderColumn the physical column that orders the files of a version, or the empty string
 */
public record ScanPosition(String tableId, Cursor cursor, long lastVersion, String orderColumn) {
  public static final long ENDLESS = Long.MAX_VALUE;

  public ScanPosition at(Cursor next) {
    return new ScanPosition(tableId, next, lastVersion, orderColumn);
  }
}
