package dev.flinkdelta.core.internal.progress;

import dev.flinkdelta.core.internal.action.SetTransaction;
import dev.flinkdelta.core.internal.log.Snapshot;

/**
 * The sign that partitions of a table have expired, so that its snapshot lacks rows which streams
 * have passed on. It is a {@code txn} entry, because that outlasts the commit in the log.
 */
public final class ExpiryMark {
  private static final String APP_ID = "flink-expiry";

  private ExpiryMark() {}

  /** Returns the entry of an expiry at a time in epoch milliseconds. */
  public static SetTransaction at(long time) {
    return new SetTransaction(APP_ID, time, time);
  }

  public static boolean isIn(Snapshot table) {
    return table.transaction(APP_ID).isPresent();
  }

  public static boolean isEntry(SetTransaction txn) {
    return txn.appId().equals(APP_ID);
  }
}
