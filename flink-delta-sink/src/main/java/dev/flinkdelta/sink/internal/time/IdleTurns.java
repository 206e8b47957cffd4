package dev.flinkdelta.sink.internal.time;

import dev.flinkdelta.core.internal.storage.Location;
import java.util.HashSet;
import java.util.Set;

/**
 * Bounds the time that a checkpoint spends on tables without rows. Their commits run one after
 * another, and the next checkpoint waits for them.
 *
 * <p>The tables that a checkpoint has no time for get the following ones to themselves, so each has
 * its turn before any has a second. Times are milliseconds.
 */
public final class IdleTurns {
  private static final long MIN_BUDGET = 100;
  private static final long MAX_BUDGET = 30_000;

  /** Work may take a third as long as the rest before it, which is a quarter of all time. */
  private static final int REST_PER_WORK = 3;

  private Set<Location> owed = Set.of();
  private Set<Location> putOff = new HashSet<>();
  private long checkpoint = -1;
  private long deadline;
  private long askedAt;

  public IdleTurns(long now) {
    this.askedAt = now;
  }

  /** Tells whether it is a table's turn. It always is for a sink's only table. */
  public boolean admits(Location table, long checkpointId, long now) {
    if (checkpointId != checkpoint) {
      checkpoint = checkpointId;
      deadline = now + Math.max(MIN_BUDGET, Math.min(MAX_BUDGET, (now - askedAt) / REST_PER_WORK));
      owed = putOff;
      putOff = new HashSet<>();
    }
    askedAt = now;
    if (!owed.isEmpty() && !owed.contains(table)) {
      return false;
    } else if (now >= deadline) {
      putOff.add(table);
      return false;
    }
    return true;
  }
}
