package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.Storage;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.UUID;

/**
 * Commits through a catalog, in the three steps of the protocol's {@code catalogManaged} feature.
 *
 * <ol>
 *   <li>The actions are staged: written to a file of a unique name, which means nothing yet.
 *   <li>The catalog ratifies that file as the version. From then on the commit stands.
 *   <li>The file is published: copied to {@code _delta_log/N.json}, after all earlier versions. Any
 *       writer may do that, so the next one makes up for a writer that died before this step.
 * </ol>
 *
 * <p>Version 0 is written straight into the log, because the table is registered only after it.
 */
public interface RatifyingBackend extends LogBackend {
  String STAGED_COMMITS = "_staged_commits";

  /** Asks the catalog, once, to accept a staged file of these actions as a version. */
  CommitOutcome ratify(TableRef table, long version, FileInfo staged, List<Action> actions);

  /** Tells the catalog that it may forget the staged files up to a version. */
  void markPublished(TableRef table, long version) throws IOException;

  @Override
  RatifiedCommits ratified(TableRef table) throws IOException;

  @Override
  default boolean isCatalogManaged() {
    return true;
  }

  @Override
  default CommitOutcome commit(TableRef table, long version, List<Action> actions) {
    if (version == 0) {
      return FileSystemBackend.INSTANCE.commit(table, version, actions);
    }
    Storage storage = table.storage();
    Location file =
        table
            .log()
            .folder()
            .child(STAGED_COMMITS)
            .child(LogFile.prefix(version) + "." + UUID.randomUUID() + ".json");
    FileInfo staged;
    try {
      storage.put(file, ActionJson.lines(actions));
      staged = storage.stat(file).orElseThrow(() -> new NoSuchFileException(file.toString()));
    } catch (IOException e) {
      return new CommitOutcome.Failed(e);
    }
    CommitOutcome outcome = ratify(table, version, staged, actions);
    if (outcome instanceof CommitOutcome.Failed failed) {
      // A catalog holds only so many unpublished commits, so make room for the next attempt.
      try {
        publish(table, version - 1);
      } catch (IOException e) {
        failed.cause().addSuppressed(e);
      }
    }
    return outcome;
  }

  @Override
  default void publish(TableRef table, long version) throws IOException {
    Storage storage = table.storage();
    NavigableMap<Long, FileInfo> due = ratified(table).unpublished().headMap(version, true);
    for (Map.Entry<Long, FileInfo> staged : due.entrySet()) {
      Location published = table.log().commitFile(staged.getKey());
      byte[] bytes = storage.readAll(staged.getValue().location());
      try {
        storage.putIfAbsent(published, Storage.Content.of(bytes));
      } catch (FileAlreadyExistsException e) {
        // A file with other bytes comes from a writer that bypassed the catalog. The ratified
        // commit replaces it.
        if (!Arrays.equals(bytes, storage.readAll(published))) {
          storage.put(published, Storage.Content.of(bytes));
        }
      }
    }
    if (!due.isEmpty()) {
      markPublished(table, due.lastKey());
    }
  }
}
