package dev.flinkdelta.core.internal.progress;

import dev.flinkdelta.core.internal.action.SetTransaction;
import java.util.List;

/**
 * One writer's promise that it has committed all its rows up to an event time.
 *
 * <p>The log holds it as two {@code txn} actions. Every engine's checkpoints keep those, and they
 * need no table feature. All times are epoch milliseconds.
 *
 * @param aliveUntil until when the writer holds the table's watermark back if it is not heard from,
 *     or {@link #ENDED}
 * @param leasedAt when {@code aliveUntil} was set: with the record, or later by another writer
 */
public record WriterWatermark(
    String writer, long watermark, long recordedAt, long aliveUntil, long leasedAt) {
  /** Stands for no watermark, as it does in Flink. */
  public static final long NONE = Long.MIN_VALUE;

  /** The {@code aliveUntil} of a writer whose input has ended. */
  public static final long ENDED = 0;

  static final String WATERMARK_PREFIX = "flink-watermark/";
  static final String LEASE_PREFIX = "flink-watermark-lease/";

  /** Makes a writer's record of itself. */
  public WriterWatermark(String writer, long watermark, long recordedAt, long aliveUntil) {
    this(writer, watermark, recordedAt, aliveUntil, recordedAt);
  }

  /** Returns this record with the writer's timeout running anew from a later time. */
  public WriterWatermark extendedAt(long time) {
    return new WriterWatermark(writer, watermark, recordedAt, time + aliveUntil - leasedAt, time);
  }

  /** Tells whether another writer has extended the lease since this one was last heard from. */
  public boolean isExtended() {
    return leasedAt > recordedAt;
  }

  public boolean isAliveAt(long time) {
    return aliveUntil > time;
  }

  public List<SetTransaction> actions() {
    return List.of(
        new SetTransaction(WATERMARK_PREFIX + writer, watermark, recordedAt),
        new SetTransaction(LEASE_PREFIX + writer, aliveUntil, leasedAt));
  }
}
