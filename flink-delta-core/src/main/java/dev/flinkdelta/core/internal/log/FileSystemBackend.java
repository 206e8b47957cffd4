package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.NotWrittenException;
import dev.flinkdelta.core.internal.storage.Storage;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Commits by creating {@code _delta_log/N.json} only if it is absent, whole or not at all. */
public enum FileSystemBackend implements LogBackend {
  INSTANCE;

  private static final int FILES_OF_TWO_VERSIONS = 10;

  @Override
  public CommitOutcome commit(TableRef table, long version, List<Action> actions) {
    Storage storage = table.storage();
    Location file = table.log().commitFile(version);
    try {
      storage.putIfAbsent(file, ActionJson.lines(actions));
      return landed(table, version);
    } catch (FileAlreadyExistsException e) {
      return new CommitOutcome.LostRace();
    } catch (NotWrittenException e) {
      return new CommitOutcome.Failed(e);
    } catch (IOException e) {
      return new CommitOutcome.Unknown(e);
    }
  }

  /** Where it can, one listing shows our file and also that the one before it is still there. */
  private static CommitOutcome landed(TableRef table, long version) throws IOException {
    DeltaLog log = table.log();
    Map<Location, FileInfo> listed = new HashMap<>();
    table
        .storage()
        .listAfter(log.folder(), LogFile.prefix(Math.max(0, version - 1)), FILES_OF_TWO_VERSIONS)
        .ifPresent(files -> files.forEach(file -> listed.put(file.location(), file)));
    Location ours = log.commitFile(version);
    FileInfo file =
        listed.containsKey(ours)
            ? listed.get(ours)
            : table
                .storage()
                .stat(ours)
                .orElseThrow(() -> new NoSuchFileException(ours.toString()));
    return new CommitOutcome.Committed(
        file, version == 0 ? null : listed.get(log.commitFile(version - 1)));
  }
}
