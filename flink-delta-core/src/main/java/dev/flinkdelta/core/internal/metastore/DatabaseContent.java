package dev.flinkdelta.core.internal.metastore;

import dev.flinkdelta.core.DeltaException;
import java.util.List;

/** Empties a database that is about to be dropped, in a metastore that other engines share. */
public final class DatabaseContent {
  private DatabaseContent() {}

  /**
   * Drops each name, unless one of them is another engine's, which DROP TABLE would refuse too.
   *
   * @return false if the database has content and {@code cascade} is not set
   */
  public static boolean drop(Metastore metastore, String database, boolean cascade) {
    List<ObjectName> content =
        metastore.names(database).stream().map(name -> new ObjectName(database, name)).toList();
    if (!cascade && !content.isEmpty()) {
      return false;
    }
    for (ObjectName table : content) {
      if (metastore.find(table).orElse(null) instanceof Entry.Foreign foreign) {
        throw new DeltaException(
            "Cannot drop the database `%s`: %s is %s. Drop that with its own engine first."
                .formatted(database, table, foreign.kind()));
      }
    }
    content.forEach(metastore::drop);
    return true;
  }
}
