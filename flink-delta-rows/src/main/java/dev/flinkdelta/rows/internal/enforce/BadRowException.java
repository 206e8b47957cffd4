package dev.flinkdelta.rows.internal.enforce;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.storage.Location;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One record cannot go into the table, and nothing of it was written. The message is the reason
 * alone, as a clause without a full stop; whoever catches this names the table and the remedy.
 */
public final class BadRowException extends DeltaException {
  private static final long serialVersionUID = 1L;

  private final String reason;
  private final @Nullable Location table;

  public BadRowException(String reason) {
    this(reason, null);
  }

  private BadRowException(String reason, @Nullable Location table) {
    super(reason);
    this.reason = reason;
    this.table = table;
  }

  /** Returns the same fault, with the table that the record was routed to. */
  public BadRowException in(Location routedTo) {
    return new BadRowException(reason, routedTo);
  }

  public String reason() {
    return reason;
  }

  public Optional<Location> table() {
    return Optional.ofNullable(table);
  }

  /** Takes no stack trace: a stream may hold millions of bad rows, and the trace would not help. */
  @Override
  public synchronized Throwable fillInStackTrace() {
    return this;
  }
}
