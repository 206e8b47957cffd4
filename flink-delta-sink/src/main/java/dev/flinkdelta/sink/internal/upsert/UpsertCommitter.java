package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.txn.RetryPolicy;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.rows.internal.commit.RowCommit;
import dev.flinkdelta.rows.internal.commit.RowDelta;
import dev.flinkdelta.rows.internal.files.LiveFiles;
import dev.flinkdelta.rows.internal.files.UncommittedFiles;
import java.io.IOException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** Commits upserts to one table, whose files it remembers from commit to commit. */
public final class UpsertCommitter implements AutoCloseable {

  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private final DeltaLog log;
  private final WriteOptions options;
  private final ZoneId zone;
  private final Rejections rejections;
  private final FollowedFiles files;
  private final CommitTurns turns;
  private List<UpsertBatch> batches = List.of();
  private RowCommit commit;
  private @Nullable UpsertChange change;

  public UpsertCommitter(
      DeltaLog log, WriteOptions options, ZoneId zone, Rejections rejections, RetryPolicy retries) {
    this.log = log;
    this.rejections = rejections;
    this.files = new FollowedFiles(log);
    this.turns = new CommitTurns(log, PATIENCE, retries);
    this.options = options;
    this.zone = zone;
    this.commit = new RowCommit(log.table());
  }

  /**
   * Gives a transaction its file actions and metrics.
   *
   * @param metadata the table's, as of this commit
   * @param attachments in the order in which each writer made them
   */
  public void stage(
      Transaction txn, Metadata metadata, List<FileAction> written, List<byte[]> attachments)
      throws IOException {
    batches = read(written, attachments);
    IOUtils.closeQuietly(change);
    files.followFor(batches);
    change = new UpsertChange(log.table(), metadata, batches, files, options, zone, rejections);
    commit = new RowCommit(log.table());
    commit.stage(txn.keepsRowIds(), turns.taking(change));
  }

  /**
   * Resolves batches against each other alone, as an overwrite needs. Returns their files, with the
   * rows that later changes replaced marked as deleted. Call {@link #landed} after their commit.
   */
  public List<FileAction> resolveAlone(
      Metadata metadata, List<FileAction> written, List<byte[]> attachments) throws IOException {
    batches = read(written, attachments);
    RowDelta delta = new RowDelta(log.table(), new HashMap<>());
    try (UpsertChange alone =
        new UpsertChange(log.table(), metadata, batches, files, options, zone, rejections)) {
      alone.applyRows(new LiveFiles(log, file -> false), delta);
    }
    commit = new RowCommit(log.table());
    return commit.actionsOf(delta).stream().map(FileAction.class::cast).toList();
  }

  private static List<UpsertBatch> read(List<FileAction> written, List<byte[]> attachments)
      throws IOException {
    Map<String, FileAction> byPath = new HashMap<>();
    written.forEach(file -> byPath.put(file.path(), file));
    List<UpsertBatch> read = new ArrayList<>();
    for (byte[] attachment : attachments) {
      read.add(UpsertBatchSerializer.read(attachment, byPath));
    }
    return read;
  }

  /**
   * Deletes the side data and other files that the landed commit does not name. An earlier run of
   * this task may have made that commit, with other files.
   */
  public void landed(Commit landed) {
    commit.landed(landed);
    turns.landed(landed);
    for (UpsertBatch batch : batches) {
      batch.deletedKeys().discard(log.table());
      if (batch.merged() != null) {
        batch.merged().data().discard(log.table());
      }
      if (batch.changeFeed() != null) {
        UncommittedFiles.deleteUnlessIn(log.table(), batch.changeFeed().files(), landed.actions());
      }
    }
    batches = List.of();
    IOUtils.closeQuietly(change);
    change = null;
  }

  @Override
  public void close() {
    IOUtils.closeAllQuietly(change, files);
  }
}
