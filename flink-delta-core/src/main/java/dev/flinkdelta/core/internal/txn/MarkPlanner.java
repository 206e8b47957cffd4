package dev.flinkdelta.core.internal.txn;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.SetTransaction;
import dev.flinkdelta.core.internal.log.Snapshot;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Works out {@code txn} actions that describe a commit, anew for each attempt. They follow from the
 * newest version, so they conflict with no other writer's, and a blind append stays one.
 */
@FunctionalInterface
public interface MarkPlanner {
  /**
   * Returns the marks of the version after {@code tip}.
   *
   * @param tip null if the commit creates the table
   * @param actions the commit's other actions
   */
  List<SetTransaction> marksAfter(@Nullable Snapshot tip, List<Action> actions);
}
