package dev.flinkdelta.core.internal.log;

import java.io.IOException;

/**
 * Keeps files up to date that follow from the log, such as manifests for other readers.
 *
 * <p>Hooks are found with {@link java.util.ServiceLoader}, and one instance serves all tables and
 * threads. The commit stands whatever a hook does: its failure is a warning and a count. Each
 * writer runs its own hooks, so one may run for an older version after another has run for a newer
 * one.
 */
public interface PostCommitHook {
  /** Tells whether the table asks for this work. It is called on the commit path: do no I/O. */
  boolean appliesTo(Snapshot committed);

  /**
   * Brings the files up to a commit. A stream that commits faster than this runs skips to its
   * newest commit.
   *
   * @param committed the table after {@code commit}
   * @param firstPending this writer's oldest commit that the hook has not completed, which is the
   *     version of {@code commit} unless runs were skipped or failed
   */
  void run(Snapshot committed, Commit commit, long firstPending) throws IOException;

  /** Returns the hook for one writer, which may remember things from one commit to the next. */
  default PostCommitHook forOneWriter() {
    return this;
  }

  /** Tells whether someone reads old rows until this has run. A job's end then waits for it. */
  default boolean isAwaited() {
    return true;
  }
}
