package dev.flinkdelta.sink.internal.state;

import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.core.internal.storage.Location;

/**
 * A table that a sink has reached through its catalog. State keeps the name, because a handle may
 * hold secrets, and a location alone does not say who orders the table's commits.
 *
 * @param awaitsCut whether it has had a commit since the last cut
 * @param dropped whether the mirrored database has dropped it, so that the user may do the same
 */
public record SinkTable(Location location, ObjectName name, boolean awaitsCut, boolean dropped) {}
