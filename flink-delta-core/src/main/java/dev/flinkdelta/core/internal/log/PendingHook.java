package dev.flinkdelta.core.internal.log;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.internal.storage.Location;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** The commits of one writer that one hook has yet to cover, for each table. */
final class PendingHook {
  private record Due(Snapshot snapshot, Commit commit) {}

  private final PostCommitHook hook;
  private final Map<Location, Due> queued = new HashMap<>();
  private final Map<Location, Long> firstPending = new HashMap<>();

  PendingHook(PostCommitHook hook) {
    this.hook = hook.forOneWriter();
  }

  /** Notes a commit, and tells whether the caller must schedule a {@link #run} for it. */
  synchronized boolean offer(Snapshot committed, Commit commit) {
    if (!hook.appliesTo(committed)) {
      return false;
    }
    Location root = committed.table().root();
    firstPending.merge(root, commit.version(), Math::min);
    return queued.put(root, new Due(committed, commit)) == null;
  }

  /** Runs the hook for the newest commit that was offered for a table. */
  boolean run(Location root) throws IOException {
    Due due;
    long first;
    synchronized (this) {
      due = requireNonNull(queued.remove(root));
      first = requireNonNull(firstPending.get(root));
    }
    hook.run(due.snapshot(), due.commit(), first);
    synchronized (this) {
      if (queued.containsKey(root)) {
        firstPending.put(root, due.commit().version() + 1);
      } else {
        firstPending.remove(root);
      }
    }
    return true;
  }

  synchronized boolean isAwaited() {
    return hook.isAwaited() && !firstPending.isEmpty();
  }
}
