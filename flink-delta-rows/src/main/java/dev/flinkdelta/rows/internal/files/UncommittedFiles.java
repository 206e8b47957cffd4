package dev.flinkdelta.rows.internal.files;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes files that certainly no commit names. What cannot be deleted is left to VACUUM. */
public final class UncommittedFiles {
  private static final Logger LOG = LoggerFactory.getLogger(UncommittedFiles.class);

  private UncommittedFiles() {}

  public static void delete(TableRef table, List<? extends FileAction> files) {
    files.forEach(file -> delete(table, table.root().resolve(file.path())));
  }

  /** Deletes the files that no action names, and tells whether there were any. */
  public static boolean deleteUnlessIn(
      TableRef table, List<? extends FileAction> files, List<Action> actions) {
    Map<String, FileAction> unused = new HashMap<>();
    files.forEach(file -> unused.put(file.path(), file));
    for (Action action : actions) {
      if (action instanceof FileAction file) {
        unused.remove(file.path());
      }
    }
    delete(table, List.copyOf(unused.values()));
    return !unused.isEmpty();
  }

  public static void delete(TableRef table, Location file) {
    try {
      table.storage().delete(file);
    } catch (IOException e) {
      LOG.warn("Could not delete the unused file {}; VACUUM will.", file, e);
    }
  }
}
