package dev.flinkdelta.sharing.internal.server.view;

import dev.flinkdelta.core.internal.log.Snapshot;

/** One version of a source table, and the version of a view's own table that shows it. */
public record ViewVersion(Snapshot source, Snapshot view) {
  boolean isOf(Snapshot table) {
    return source.metadata().id().equals(table.metadata().id());
  }
}
