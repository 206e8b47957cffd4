package dev.flinkdelta.sink.internal.state;

import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.storage.Location;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One version of one table, before it is committed.
 *
 * @param after the stream before this commit: the predecessor's version, and a log version from
 *     before this commit can have landed
 * @param version the {@code txn} version, which is the checkpoint's id
 * @param commitId unique to this commit and the same in all its attempts; {@code commitInfo.txnId}
 * @param createdAt goes into {@code txn.lastUpdated}, and so marks that entry as this commit's
 * @param streaming false for the one commit of a job without checkpoints
 * @param results in the order of their arrival; none if this only reports progress
 */
public record Committable(
    StreamPosition after,
    long version,
    String commitId,
    long createdAt,
    boolean streaming,
    List<WriteResult> results,
    Progress progress) {
  public Committable(
      StreamPosition after,
      long version,
      String commitId,
      long createdAt,
      boolean streaming,
      List<WriteResult> results) {
    this(after, version, commitId, createdAt, streaming, results, Progress.NONE);
  }

  public Committable with(Progress reached) {
    return new Committable(after, version, commitId, createdAt, streaming, results, reached);
  }

  /** Tells whether this is the table that the stream wrote to, if it has written to any. */
  public boolean isFor(Snapshot found) {
    return after.tableId().isEmpty() || after.tableId().equals(found.metadata().id());
  }

  public Location table() {
    return after.table();
  }

  /** Returns the first result's basis. An overwrite has only that one. */
  public WriteBasis basis() {
    return results.get(0).basis();
  }

  public @Nullable Route route() {
    return results.isEmpty() ? null : results.get(0).route();
  }

  public List<FileAction> files() {
    return results.stream().flatMap(result -> result.files().stream()).toList();
  }

  public List<byte[]> upserts() {
    return results.stream().flatMap(result -> result.upserts().stream()).toList();
  }

  @Override
  public String toString() {
    return "checkpoint " + version + " of appId " + after.appId();
  }
}
