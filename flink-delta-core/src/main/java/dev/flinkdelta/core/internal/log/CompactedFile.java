package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.DomainMetadata;
import dev.flinkdelta.core.internal.action.FileKey;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.Protocol;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.action.SetTransaction;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.ReadableFile;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Reads a compacted log file, which stands for a range of commits.
 *
 * <p>Its lines have no order, so the protocol allows only one action for each file, {@code txn} or
 * domain. Some writers just concatenate the commits. If two actions are about the same thing, the
 * original commits are read in place of the file.
 */
final class CompactedFile {
  private CompactedFile() {}

  /** Returns the actions in groups, oldest first: the file's own, or those of each commit. */
  static List<List<Action>> read(
      DeltaLog log, LogFile file, ReadableFile content, boolean withFiles) {
    List<Action> actions = JsonLogReader.open(log.table(), content, withFiles).toList();
    Set<Object> seen = new HashSet<>();
    if (actions.stream()
        .flatMap(action -> subjects(log.table().root(), action))
        .allMatch(seen::add)) {
      return List.of(actions);
    }
    List<List<Action>> commits = new ArrayList<>();
    for (long version = file.version(); version <= file.lastVersion(); version++) {
      Optional<Commit> commit =
          withFiles ? log.commitIfPresent(version) : log.commitHeader(version);
      if (commit.isEmpty()) {
        throw new DeltaException(
            "Cannot read "
                + log.table()
                + ": "
                + file.location()
                + " holds actions that contradict each other, and the commit of version "
                + version
                + ", which would settle them, is gone. Restore that commit from a backup.");
      }
      commits.add(commit.get().actions());
    }
    return commits;
  }

  /** Returns the things that an action is about, which no other action in the file may share. */
  private static Stream<?> subjects(Location root, Action action) {
    if (action instanceof AddFile add) {
      FileKey key = FileKey.of(root, add);
      return Stream.of(key, key.path());
    } else if (action instanceof RemoveFile remove) {
      return Stream.of(FileKey.of(root, remove));
    } else if (action instanceof SetTransaction txn) {
      return Stream.of(List.of(SetTransaction.class, txn.appId()));
    } else if (action instanceof DomainMetadata domain) {
      return Stream.of(List.of(DomainMetadata.class, domain.domain()));
    }
    return action instanceof Metadata || action instanceof Protocol
        ? Stream.of(action.getClass())
        : Stream.empty();
  }
}
