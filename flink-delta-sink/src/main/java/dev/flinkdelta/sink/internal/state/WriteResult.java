package dev.flinkdelta.sink.internal.state;

import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.storage.Location;
import java.util.List;

/**
 * Closed files on their way to one table's log.
 *
 * @param upserts what upsert writers tell their committer, in a versioned format of their own
 */
public record WriteResult(
    Location table, WriteBasis basis, List<FileAction> files, List<byte[]> upserts) {

  public boolean isEmpty() {
    return files.isEmpty() && upserts.isEmpty();
  }
}
