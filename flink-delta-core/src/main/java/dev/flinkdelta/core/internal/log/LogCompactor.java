package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.FileKey;
import dev.flinkdelta.core.internal.action.RemoveFile;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Folds a range of commits into one {@code x.y.compacted.json}, which readers may use instead. */
public final class LogCompactor {
  private LogCompactor() {}

  /** Compacts the versions from one to another, both included; false if that was done already. */
  public static boolean compact(DeltaLog log, long from, long to) throws IOException {
    if (from < 0 || to <= from) {
      throw new DeltaException(
          "Cannot compact versions "
              + from
              + " to "
              + to
              + " of "
              + log.table()
              + ". Give a range of at least two versions.");
    }
    log.snapshotAt(to).checkWritable();
    log.table().backend().publish(log.table(), to);
    TableState state = new TableState();
    Map<FileKey, FileAction> files = new LinkedHashMap<>();
    for (long version = from; version <= to; version++) {
      Commit commit = log.commit(version);
      commit.actions().forEach(state::apply);
      commit
          .all(RemoveFile.class)
          .forEach(file -> files.put(FileKey.of(log.table().root(), file), file));
      commit
          .all(AddFile.class)
          .forEach(file -> files.put(FileKey.of(log.table().root(), file), file));
    }
    List<Action> actions = state.actions();
    actions.addAll(files.values());
    if (actions.isEmpty()) {
      return false;
    }
    try {
      log.table()
          .storage()
          .putIfAbsent(
              log.folder()
                  .child(LogFile.prefix(from) + "." + LogFile.prefix(to) + ".compacted.json"),
              ActionJson.lines(actions));
      return true;
    } catch (FileAlreadyExistsException e) {
      return false;
    }
  }
}
