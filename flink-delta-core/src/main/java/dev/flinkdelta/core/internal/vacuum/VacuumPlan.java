package dev.flinkdelta.core.internal.vacuum;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.dv.DeletionVectors;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.History;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.log.UpkeepKind;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Decides which files one VACUUM may delete.
 *
 * <p>Files are matched with the log by their names alone. A folder can be spelled in many ways
 * (escapes, links, {@code s3} or {@code s3a}, a disk that ignores case), and a missed match would
 * delete live rows, whereas a wrong one only keeps a file longer.
 *
 * @param started a time from before the version was loaded, in epoch milliseconds
 * @param lite whether only files that the log names may go, as in VACUUM LITE
 */
public record VacuumPlan(
    TableFolder folder, long version, long started, Duration retention, boolean lite)
    implements Serializable {
  /** How long a file may wait for its commit, however short the retention is. */
  static final Duration COMMIT_GRACE = Duration.ofHours(1);

  private static final int MAX_READS = 10;

  /**
   * Every Delta writer puts a UUID in its files' names. A sink also has one in the name of its
   * folder of new schemas.
   */
  private static final Pattern UUID =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  /**
   * Plans on the newest version.
   *
   * @param retention null for the table's own
   * @param force whether a retention shorter than the table's is allowed
   */
  public static VacuumPlan of(DeltaLog log, @Nullable Duration retention, boolean force) {
    UpkeepKind.VACUUM.checkPermittedOn(log.table());
    long started = System.currentTimeMillis();
    Snapshot snapshot = despiteCleanUp(log, log::latest);
    snapshot.checkWritable();
    Duration own = TableProperties.DELETED_FILE_RETENTION.get(snapshot.metadata());
    if (retention != null && retention.isNegative()) {
      throw new DeltaException("Cannot vacuum " + log.table() + " with a negative retention.");
    }
    if (retention != null && retention.compareTo(own) < 0 && !force) {
      throw new DeltaException(
          "Cannot vacuum "
              + log.table()
              + " with a retention below its "
              + own.toHours()
              + " hours: running queries, time travel and savepoints may need those files."
              + " If none does, add FORCE (in a procedure, force => true), or lower '"
              + TableProperties.DELETED_FILE_RETENTION.key()
              + "'.");
    }
    return new VacuumPlan(
        TableFolder.of(snapshot),
        snapshot.version(),
        started,
        retention == null ? own : retention,
        false);
  }

  public VacuumPlan asLite() {
    return new VacuumPlan(folder, version, started, retention, true);
  }

  public TableRef table() {
    return folder.table();
  }

  /**
   * Reports the names of the data files, deletion vectors and change files that the log knows. A
   * name may come more than once.
   */
  public void references(BiConsumer<String, FileReference> names) throws IOException {
    DeltaLog log = table().log();
    boolean hasChangeFiles =
        table().storage().stat(table().root().child(ChangeFile.FOLDER)).isPresent();
    despiteCleanUp(log, () -> readLog(log, hasChangeFiles, names));
  }

  /**
   * Repeats a read of the log that failed because a clean-up deleted files under it. A failure
   * while the log's oldest commit stays the same has another cause.
   */
  private static Snapshot despiteCleanUp(DeltaLog log, Supplier<Snapshot> read) {
    long oldest = -1;
    for (int attempt = 1; ; attempt++) {
      try {
        return read.get();
      } catch (DeltaException e) {
        long before = oldest;
        oldest = log.history().earliestCommit();
        if (oldest == before || attempt == MAX_READS) {
          throw e;
        }
      }
    }
  }

  /** Reads the newest version, since a clean-up may have deleted the planned one by now. */
  private Snapshot readLog(
      DeltaLog log, boolean hasChangeFiles, BiConsumer<String, FileReference> names) {
    Snapshot snapshot = log.latest();
    snapshot.checkWritable();
    snapshot.filesAndTombstones().drain(file -> report(file, isNeeded(file), names));
    UnreadFiles.of(snapshot, Instant.ofEpochMilli(started), file -> report(file, true, names));

    // A checkpoint has no change files, and no tombstones older than the table's own retention.
    Duration own = TableProperties.DELETED_FILE_RETENTION.get(snapshot.metadata());
    if (retention.compareTo(own) <= 0
        && retention.compareTo(COMMIT_GRACE) >= 0
        && !hasChangeFiles
        && !lite) {
      return snapshot;
    }
    History history = log.history();
    long first =
        lite
            ? history.earliestCommit()
            : history.firstAtOrAfter(Instant.ofEpochMilli(settled())).orElse(Long.MAX_VALUE);
    for (long next = first; next <= snapshot.version(); next++) {
      boolean retained = history.timestampOf(next) > cutoff();
      // A commit that was cleaned up meanwhile can no longer be read by anyone.
      log.commitIfPresent(next).stream()
          .flatMap(commit -> commit.all(FileAction.class).stream())
          .forEach(file -> report(file, retained, names));
    }
    return snapshot;
  }

  /** Tells whether a file or an empty folder may be deleted, given all references to its name. */
  public boolean isGarbage(FileInfo file, FileReference reference) {
    boolean mayAwaitCommit =
        file.directory() || (reference == FileReference.NONE && isNamedByAWriter(file.location()));
    return (lite ? reference == FileReference.EXPIRED : reference != FileReference.NEEDED)
        && file.modificationTime() <= (mayAwaitCommit ? settled() : cutoff());
  }

  private boolean isNamedByAWriter(Location file) {
    return UUID.matcher(file.name()).find()
        || (!file.parent().equals(table().root()) && UUID.matcher(file.parent().name()).find());
  }

  private boolean isNeeded(FileAction file) {
    return !(file instanceof RemoveFile tombstone) || tombstone.deletionTimestamp() > cutoff();
  }

  private void report(FileAction file, boolean needed, BiConsumer<String, FileReference> names) {
    FileReference reference = needed ? FileReference.NEEDED : FileReference.EXPIRED;
    Location root = table().root();
    names.accept(root.resolve(file.path()).name(), reference);
    if (file.deletionVector() != null) {
      DeletionVectors.location(root, file.deletionVector())
          .ifPresent(vector -> names.accept(vector.name(), reference));
    }
  }

  private long cutoff() {
    return started - retention.toMillis();
  }

  private long settled() {
    return Math.min(cutoff(), started - COMMIT_GRACE.toMillis());
  }
}
