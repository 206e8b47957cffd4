package dev.flinkdelta.rows.internal.commit;

import dev.flinkdelta.core.ConcurrentCommitException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.txn.CommitResult;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.files.UncommittedFiles;
import dev.flinkdelta.rows.internal.files.VectorUpdates;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Commits a {@link RowChange}, by turning it into file actions for each version that is tried.
 *
 * <p>A file gets at most one {@code add}, whose deletion vector is its current one plus all
 * positions that the change deletes. Files that were written for an attempt are deleted only once
 * that attempt has certainly lost, and are kept while the next attempt needs the same.
 */
public final class RowCommit {
  private final TableRef table;
  private final Map<Object, List<? extends FileAction>> written = new HashMap<>();
  private VectorUpdates vectors;

  public RowCommit(TableRef table) {
    this.table = table;
    this.vectors = new VectorUpdates(table);
  }

  /** Commits a change in a transaction that has no other file actions, and cleans up. */
  public CommitResult commit(Transaction txn, RowChange change) {
    stage(txn, change);
    try {
      CommitResult result = txn.commit();
      landed(result.commit());
      return result;
    } catch (ConcurrentCommitException e) {
      vectors.discard();
      written.values().forEach(files -> UncommittedFiles.delete(table, files));
      throw e;
    }
  }

  /**
   * Gives a transaction its file actions and metrics. The caller commits, then calls {@link
   * #landed}.
   */
  public void stage(Transaction txn, RowChange change) {
    txn.planned(
        tip -> {
          RowDelta delta = new RowDelta(table, written);
          change.applyTo(tip, delta);
          List<Action> actions = withoutRepeatedBounds(actionsOf(delta));
          txn.metrics(change.metrics(delta, actions));
          return actions;
        });
  }

  /**
   * Returns a delta's actions, and deletes the files that only earlier attempts needed. Call it
   * only when those attempts can no longer land.
   */
  public List<Action> actionsOf(RowDelta delta) throws IOException {
    vectors.discard();
    vectors = new VectorUpdates(table);
    List<Action> actions = new ArrayList<>();
    try (VectorUpdates updates = vectors) {
      for (LiveFile file : delta.removed().keySet()) {
        actions.addAll(updates.delete(file, delta.deletedInAll(file)));
      }
      for (LiveFile file : delta.added()) {
        actions.add(updates.apply(file, delta.deletedHere(file)));
      }
    }
    actions.addAll(delta.included());
    discardAllBut(actions);
    return actions;
  }

  /**
   * Deletes the files that we wrote and that the landed commit does not name. That can be all of
   * them, if an earlier run of this task made the commit.
   */
  public void landed(Commit commit) {
    vectors.discardUnlessIn(commit);
    discardAllBut(commit.actions());
  }

  /** A file that only gets a new vector has its bounds in the add, so its remove needs none. */
  private static List<Action> withoutRepeatedBounds(List<Action> actions) {
    Set<String> added = new HashSet<>();
    for (Action action : actions) {
      if (action instanceof AddFile add) {
        added.add(add.path());
      }
    }
    return actions.stream()
        .map(
            action ->
                action instanceof RemoveFile remove && added.contains(remove.path())
                    ? remove.withoutBounds()
                    : action)
        .toList();
  }

  private void discardAllBut(List<Action> actions) {
    written.values().removeIf(files -> UncommittedFiles.deleteUnlessIn(table, files, actions));
  }
}
