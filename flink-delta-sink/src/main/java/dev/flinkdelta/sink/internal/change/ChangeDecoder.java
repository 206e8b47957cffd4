package dev.flinkdelta.sink.internal.change;

import java.io.Serializable;
import java.util.function.Consumer;

/**
 * Maps one format of change records to {@link ChangeEvent}s. Each subtask of the input has a copy
 * of its own, which may keep caches. Nothing of it is in a checkpoint.
 *
 * <p>Without positions, each event must come once, and a table's statements must come from the
 * subtask that has its rows.
 *
 * @param <T> the records
 */
public interface ChangeDecoder<T> extends Serializable {
  /**
   * Passes on the events of a record, which may be none. A {@code BadRowException} makes the record
   * a dead letter, and any other exception fails the job.
   */
  void decode(T record, Consumer<ChangeEvent> events);

  /** Spells a record for a dead letter. */
  String describe(T record);

  /**
   * Tells whether events have a {@link LogPosition#order}, and may come twice or out of order.
   * Keyed tables then get a column that holds it.
   */
  default boolean hasPositions() {
    return false;
  }
}
