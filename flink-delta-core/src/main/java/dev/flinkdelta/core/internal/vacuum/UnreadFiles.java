package dev.flinkdelta.core.internal.vacuum;

import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.log.ConsumerPosition;
import dev.flinkdelta.core.internal.log.Consumers;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.History;
import dev.flinkdelta.core.internal.log.Snapshot;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/** Finds the files that a table's live consumers have yet to read, as appends or as changes. */
final class UnreadFiles {
  private UnreadFiles() {}

  /** Passes over what another engine has cleaned from the log, since no one can read that now. */
  static void of(Snapshot latest, Instant now, Consumer<FileAction> files) {
    List<ConsumerPosition> positions = Consumers.live(latest, now);
    if (positions.isEmpty()) {
      return;
    }
    DeltaLog log = latest.log();
    History history = log.history();
    long first = Long.MAX_VALUE;
    for (ConsumerPosition position : positions) {
      first = Math.min(first, position.firstCommit());
      if (position.snapshot()
          && position.version() >= history.earliestVersion()
          && position.version() < latest.version()) {
        log.snapshotAt(position.version()).files().drain(files);
      }
    }
    for (long next = Math.max(first, history.earliestCommit()); next <= latest.version(); next++) {
      // A compaction gives a stream no rows, so it keeps no file.
      log.commitIfPresent(next).stream()
          .flatMap(commit -> commit.all(FileAction.class).stream())
          .filter(file -> file instanceof ChangeFile || file.dataChange())
          .forEach(files);
    }
  }
}
