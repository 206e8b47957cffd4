package dev.flinkdelta.core.internal.txn;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.Snapshot;
import java.io.IOException;
import java.util.List;

/** Redoes a transaction's file actions on top of another writer's commit. */
@FunctionalInterface
public interface Rebase {
  /**
   * Returns the actions to commit after the winner, or throws a conflict.
   *
   * @param after the table with the winner applied
   * @param actions what was given to {@link Transaction#add}, or what the last call returned
   */
  List<Action> onto(Commit winner, Snapshot after, List<Action> actions) throws IOException;
}
