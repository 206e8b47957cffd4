package dev.flinkdelta.core.internal.txn;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.log.Snapshot;
import java.io.IOException;
import java.util.List;

/**
 * Works out file actions for the newest version, however many commits came before it. This is for
 * changes to single rows, whose conflicts a {@link ReadSet} cannot judge by files alone.
 */
@FunctionalInterface
public interface ActionPlanner {
  /**
   * Returns actions that are right for the version after {@code tip}, or throws a conflict. When
   * this is called, what it returned before can no longer land.
   */
  List<Action> actionsAfter(Snapshot tip) throws IOException;
}
