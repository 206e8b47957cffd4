package dev.flinkdelta.core.internal.txn;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.log.Snapshot;
import java.io.IOException;
import java.util.List;

/**
 * Works out a transaction's file actions anew for each version that is attempted. Changes to single
 * rows need this, because a {@link ReadSet} can only find conflicts between whole files.
 */
@FunctionalInterface
public interface ActionPlanner {
  /**
   * Returns the actions to commit as the version after {@code tip}, or throws a conflict. The
   * actions of earlier calls can no longer land, so files that only they name may be deleted.
   */
  List<Action> actionsAfter(Snapshot tip) throws IOException;
}
