package dev.flinkdelta.rows.internal.files;

import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import java.io.IOException;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes files that certainly no commit names. What cannot be deleted is left to VACUUM. */
public final class Leftovers {
  private static final Logger LOG = LoggerFactory.getLogger(Leftovers.class);

  private Leftovers() {}

  public static void delete(TableRef table, List<? extends FileAction> files) {
    files.forEach(file -> delete(table, table.root().resolve(file.path())));
  }

  public static void delete(TableRef table, Location file) {
    try {
      table.storage().delete(file);
    } catch (IOException e) {
      LOG.warn("Could not delete the unused file {}; VACUUM will.", file, e);
    }
  }
}
