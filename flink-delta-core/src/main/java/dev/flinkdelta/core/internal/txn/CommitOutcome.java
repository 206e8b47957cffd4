package dev.flinkdelta.core.internal.txn;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.NotWrittenException;
import dev.flinkdelta.core.internal.storage.Storage;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.List;

/** What became of one attempt to create a version's file. */
sealed interface CommitOutcome {
  record Committed(FileInfo file) implements CommitOutcome {}

  /** The name was taken, perhaps by an earlier attempt of ours. */
  record LostRace() implements CommitOutcome {}

  /** The file was certainly not created. */
  record Failed(IOException cause) implements CommitOutcome {}

  /** The file may exist, or may yet appear. */
  record Unknown(IOException cause) implements CommitOutcome {}

  static CommitOutcome attempt(Storage storage, Location file, List<Action> actions) {
    try {
      storage.putIfAbsent(file, ActionJson.lines(actions));
      return new Committed(
          storage.stat(file).orElseThrow(() -> new NoSuchFileException(file.toString())));
    } catch (FileAlreadyExistsException e) {
      return new LostRace();
    } catch (NotWrittenException e) {
      return new Failed(e);
    } catch (IOException e) {
      return new Unknown(e);
    }
  }
}
