package dev.flinkdelta.sink.internal.state;

import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.core.internal.storage.Location;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Closed files on their way to one table's log.
 *
 * @param upserts what upsert writers tell their committer, in a versioned format of their own
 * @param route null unless the sink writes many tables by name
 */
public record WriteResult(
    Location table,
    WriteBasis basis,
    List<FileAction> files,
    List<byte[]> upserts,
    @Nullable Route route) {
  public WriteResult(
      Location table, WriteBasis basis, List<FileAction> files, List<byte[]> upserts) {
    this(table, basis, files, upserts, null);
  }

  public WriteResult routedTo(ObjectName name) {
    return new WriteResult(table, basis, files, upserts, new Route.Table(name, null));
  }

  public Route.@Nullable Erasure erasure() {
    return route instanceof Route.Table named ? named.erasure() : null;
  }

  public boolean isEmpty() {
    return files.isEmpty() && upserts.isEmpty();
  }
}
