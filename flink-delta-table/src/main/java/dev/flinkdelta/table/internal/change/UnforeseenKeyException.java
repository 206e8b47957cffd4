package dev.flinkdelta.table.internal.change;

import dev.flinkdelta.core.DeltaException;

/** A MERGE skipped files by its source's keys, and the source then gave other keys. */
public final class UnforeseenKeyException extends DeltaException {
  private static final long serialVersionUID = 1L;

  UnforeseenKeyException() {
    super("The source of a MERGE changed between its two readings.");
  }
}
