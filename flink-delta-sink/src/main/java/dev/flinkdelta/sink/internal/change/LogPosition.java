package dev.flinkdelta.sink.internal.change;

import org.jspecify.annotations.Nullable;

/**
 * Where an event stands in the database's log.
 *
 * @param order compares as unsigned bytes, and grows with each change of a row. It is empty for a
 *     row of a snapshot that tells no position, and null where only the order of arrival counts.
 * @param snapshot whether the event is a row of the snapshot that precedes the log
 * @param server names the server whose log this is, because another one numbers its log anew
 * @param millis when the event happened in the database
 * @param transaction the id that the transaction's {@link ChangeEvent.TransactionMark marks} have
 * @param ordinal the event's number within that transaction, from 1
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared as a whole.
public record LogPosition(
    byte @Nullable [] order,
    boolean snapshot,
    long server,
    long millis,
    @Nullable String transaction,
    long ordinal) {
  /** For inputs that deliver each event once, and in order for each key. */
  public static final LogPosition NONE = new LogPosition(null, false, 0, 0, null, 0);
}
