package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.DeltaException;

/**
 * The upkeep that the protocol forbids on a catalog-managed table, unless its catalog allows it.
 */
public enum UpkeepKind {
  OPTIMIZE("OPTIMIZE, REORG and compaction"),
  VACUUM("VACUUM"),
  LOG_CLEANUP("log clean-up");

  private final String description;

  UpkeepKind(String description) {
    this.description = description;
  }

  public boolean isPermittedOn(TableRef table) {
    return table.backend().permits(this);
  }

  /** Says, for a sink's log, that it leaves this upkeep out. */
  public String skippedOn(TableRef table) {
    return "Skipping %s on %s: its catalog manages the table and does not permit that."
        .formatted(description, table);
  }

  /** Refuses this upkeep by name where it is forbidden. */
  public void checkPermittedOn(TableRef table) {
    if (!isPermittedOn(table)) {
      throw new DeltaException(
          "Cannot run "
              + description
              + " on "
              + table
              + ": its catalog manages the table and does not permit that. Leave this upkeep to the catalog.");
    }
  }
}
