package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.NotWrittenException;
import dev.flinkdelta.core.internal.storage.Storage;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.List;

/** Commits by creating {@code _delta_log/N.json} only if it is absent, whole or not at all. */
public enum FileSystemBackend implements LogBackend {
  INSTANCE;

  @Override
  public CommitOutcome commit(TableRef table, long version, List<Action> actions) {
    Storage storage = table.storage();
    Location file = table.log().commitFile(version);
    try {
      storage.putIfAbsent(file, ActionJson.lines(actions));
      return new CommitOutcome.Committed(
          storage.stat(file).orElseThrow(() -> new NoSuchFileException(file.toString())));
    } catch (FileAlreadyExistsException e) {
      return new CommitOutcome.LostRace();
    } catch (NotWrittenException e) {
      return new CommitOutcome.Failed(e);
    } catch (IOException e) {
      return new CommitOutcome.Unknown(e);
    }
  }
}
