package dev.flinkdelta.source.internal.split;

import dev.flinkdelta.core.internal.action.DeletionVector;
import org.jspecify.annotations.Nullable;

/**
 * Which rows of a file to read, and what they mean.
 *
 * @param only the positions to read, or null for all
 * @param without the positions to leave out
 */
public record RowSelection(
    Kind kind, @Nullable DeletionVector only, @Nullable DeletionVector without) {

  /** What the rows mean. The names and their order are part of checkpoints. */
  public enum Kind {
    REMOVED,
    ADDED,
    /** Each row says so itself, in its {@code _change_type} column. */
    CHANGE_DATA
  }
}
