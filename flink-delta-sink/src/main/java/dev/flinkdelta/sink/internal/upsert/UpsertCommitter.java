package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.rows.internal.files.LiveFiles;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits upserts to one table so that each key has one row, whatever was committed since the
 * writers looked. It works the actions out anew for each version that it tries.
 */
public final class UpsertCommitter {
  private static final Logger LOG = LoggerFactory.getLogger(UpsertCommitter.class);

  private final DeltaLog log;
  private final WriteOptions options;
  private final ZoneId zone;
  private List<UpsertBatch> batches = List.of();
  private @Nullable CommitAttempt attempt;
  private @Nullable LiveFiles files;
  private long knownSince;

  public UpsertCommitter(DeltaLog log, WriteOptions options, ZoneId zone) {
    this.log = log;
    this.options = options;
    this.zone = zone;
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
    attempt = null;
    txn.planned(
        tip -> {
          if (attempt != null) {
            // Another writer has the version that it was for.
            attempt.discard();
          }
          CommitAttempt next =
              new CommitAttempt(log.table(), metadata, filesAt(tip), options, zone);
          attempt = next;
          List<Action> actions = next.plan(batches);
          txn.metrics(next.metrics());
          return actions;
        });
  }

  /** Returns the files of batches that meet no other rows, less the rows that they replace. */
  public List<FileAction> resolveAlone(
      Metadata metadata, List<FileAction> written, List<byte[]> attachments) throws IOException {
    Metadata withoutFeed = metadata.withProperty(TableProperties.CHANGE_DATA_FEED.key(), null);
    return new CommitAttempt(
            log.table(), withoutFeed, new LiveFiles(log, file -> false), options, zone)
        .plan(read(written, attachments)).stream().map(FileAction.class::cast).toList();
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

  /** Cleans up after the commit, which an earlier run of this task may have been first to make. */
  public void landed(Commit commit) {
    if (attempt != null) {
      attempt.discardAllBut(commit);
    }
    batches.forEach(batch -> batch.deletedKeys().discard(log.table()));
    batches = List.of();
    attempt = null;
  }

  /** Returns the table's files, with the age of all that are newer than any writer's view. */
  private LiveFiles filesAt(Snapshot tip) {
    long oldest =
        batches.stream()
            .mapToLong(batch -> batch.coverage().version())
            .filter(version -> version != Coverage.NO_VERSION)
            .reduce(tip.version(), Math::min);
    if (files == null || oldest < knownSince) {
      files = new LiveFiles(log, file -> true);
      knownSince = oldest;
      try {
        files.advanceTo(oldest == tip.version() ? tip : log.snapshotAt(oldest));
      } catch (DeltaException e) {
        LOG.warn("Version {} of {} is gone, so all files are searched.", oldest, log.table(), e);
      }
    }
    files.advanceTo(tip);
    return files;
  }
}
