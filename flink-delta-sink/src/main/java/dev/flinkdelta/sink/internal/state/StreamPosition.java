package dev.flinkdelta.sink.internal.state;

import dev.flinkdelta.core.internal.storage.Location;

/**
 * How far one sink has come in one table.
 *
 * @param tableId empty in a report of progress from a sink that has had no rows yet
 * @param version the {@code txn} version of the last committable, or -1 before the first
 * @param logVersion a version of the table that holds none of this stream's later commits
 */
public record StreamPosition(
    Location table, String tableId, String appId, long version, long logVersion) {
  public static final long NONE = -1;

  public StreamPosition at(long newVersion, long newLogVersion) {
    return new StreamPosition(table, tableId, appId, newVersion, newLogVersion);
  }
}
