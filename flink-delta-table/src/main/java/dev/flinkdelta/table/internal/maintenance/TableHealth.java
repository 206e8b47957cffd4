package dev.flinkdelta.table.internal.maintenance;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.log.History;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.log.UpkeepKind;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.rows.internal.compact.Bins;
import dev.flinkdelta.table.internal.sql.SqlText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The figures that tell whether a table needs upkeep, from its log alone. */
public final class TableHealth {
  /** The upper ends of the histogram's bars; one more bar takes the rest. */
  public static final List<Long> SIZE_LIMITS =
      List.of(64L << 10, 1L << 20, 8L << 20, 32L << 20, 128L << 20, 512L << 20);

  private static final int SMALL_FILES_WORTH_A_JOB = 8;
  private static final double DELETED_SHARE_WORTH_A_JOB = 0.1;
  private static final int COMMITS_WORTH_A_CHECKPOINT = 50;
  private static final int REMOVED_FILES_CHECKED = 20;

  private final Snapshot snapshot;
  private final @Nullable ObjectName name;
  private final History history;
  private final long[] histogram = new long[SIZE_LIMITS.size() + 1];
  private final List<AddFile> candidates = new ArrayList<>();
  private final List<RemoveFile> expired = new ArrayList<>();
  private final Set<String> withVectors = new HashSet<>();
  private final long targetSize;
  private final long expiredBefore;
  private final List<FileInfo> logFiles;
  private long bytes;
  private long rows;
  private long deletedRows;
  private long filesWithoutCounts;

  /** Something to run, and why. */
  public record Advice(String statement, String reason) {}

  /** Reads the log. The advice calls the table by the given name, or without one by its path. */
  public TableHealth(Snapshot snapshot, @Nullable ObjectName name) throws IOException {
    this.name = name;
    this.snapshot = snapshot;
    history = snapshot.log().history();
    logFiles = snapshot.table().storage().list(snapshot.log().folder());
    targetSize = TableProperties.TARGET_FILE_SIZE.get(snapshot.metadata());
    expiredBefore =
        System.currentTimeMillis()
            - TableProperties.DELETED_FILE_RETENTION.get(snapshot.metadata()).toMillis();
    snapshot.filesAndTombstones().drain(this::count);
  }

  private void count(FileAction action) {
    if (action instanceof RemoveFile tombstone && tombstone.deletionTimestamp() < expiredBefore) {
      expired.add(tombstone);
    } else if (action instanceof AddFile file) {
      histogram[(int) SIZE_LIMITS.stream().filter(limit -> limit <= file.size()).count()]++;
      bytes += file.size();
      rows += file.numRecords().orElse(0);
      filesWithoutCounts += file.numRecords().isPresent() ? 0 : 1;
      deletedRows += file.deletedRecords();
      if (file.deletedRecords() > 0) {
        withVectors.add(file.path());
      }
      if (file.size() < targetSize / 2 && file.clusteringProvider() == null) {
        candidates.add(file.withStats(null));
      }
    }
  }

  public Snapshot snapshot() {
    return snapshot;
  }

  public History history() {
    return history;
  }

  /** Returns the number of live files under each of {@link #SIZE_LIMITS}, and above the last. */
  public long[] histogram() {
    return histogram.clone();
  }

  public long bytes() {
    return bytes;
  }

  /** Returns the live rows, but for those of {@link #filesWithoutCounts}. */
  public long liveRows() {
    return rows - deletedRows;
  }

  public long filesWithoutCounts() {
    return filesWithoutCounts;
  }

  public long deletedRows() {
    return deletedRows;
  }

  public double deletedShare() {
    return deletedRows / (double) Math.max(1, rows);
  }

  public long logBytes() {
    return logFiles.stream().filter(file -> !file.directory()).mapToLong(FileInfo::size).sum();
  }

  public long commitsSinceCheckpoint() {
    List<Long> checkpoints = history.checkpointVersions();
    return history.latestVersion()
        - (checkpoints.isEmpty() ? -1 : checkpoints.get(checkpoints.size() - 1));
  }

  /** Returns a table's name for use in SQL, or without one its path. */
  public static String sqlName(TableRef table, @Nullable ObjectName name) {
    return name == null
        ? "delta." + SqlText.name(table.toString())
        : SqlText.name(name.database()) + "." + SqlText.name(name.name());
  }

  /** Returns the statements that would help, the most useful first. */
  public List<Advice> advice() throws IOException {
    String path = snapshot.table().toString();
    String table = sqlName(snapshot.table(), name);
    boolean mayOptimize = UpkeepKind.OPTIMIZE.isPermittedOn(snapshot.table());
    List<Advice> advice = new ArrayList<>();
    int packable =
        Bins.all(candidates, targetSize).stream()
            .mapToInt(List::size)
            .filter(size -> size > 1)
            .sum();
    if (mayOptimize && packable >= SMALL_FILES_WORTH_A_JOB) {
      advice.add(new Advice("OPTIMIZE " + table, packable + " small files can be merged"));
      if (!TableProperties.AUTO_COMPACT.get(snapshot.metadata())) {
        advice.add(
            new Advice(
                "ALTER TABLE "
                    + table
                    + " SET ('"
                    + TableProperties.AUTO_COMPACT.key()
                    + "' = 'true')",
                "streaming jobs would merge their files as they run"));
      }
    } else if (mayOptimize && deletedShare() >= DELETED_SHARE_WORTH_A_JOB) {
      String share = String.format(Locale.ROOT, "%.0f%%", 100 * deletedShare());
      advice.add(new Advice("OPTIMIZE " + table, share + " of the stored rows are deleted"));
    }
    if (UpkeepKind.VACUUM.isPermittedOn(snapshot.table()) && hasExpiredFiles()) {
      advice.add(
          new Advice(
              "VACUUM " + table,
              "files that left the table before its retention are still stored"));
    }
    if (commitsSinceCheckpoint() >= COMMITS_WORTH_A_CHECKPOINT) {
      advice.add(
          new Advice(
              "CALL sys.checkpoint(" + SqlText.string(name == null ? path : table) + ")",
              "readers replay " + commitsSinceCheckpoint() + " commits"));
    }
    return advice;
  }

  /** Looks at a few only, because a tombstone stays in the log after VACUUM has run. */
  private boolean hasExpiredFiles() throws IOException {
    Storage storage = snapshot.table().storage();
    List<RemoveFile> gone =
        expired.stream()
            .filter(file -> !withVectors.contains(file.path()))
            .limit(REMOVED_FILES_CHECKED)
            .toList();
    for (RemoveFile file : gone) {
      if (storage.stat(snapshot.table().root().resolve(file.path())).isPresent()) {
        return true;
      }
    }
    return false;
  }
}
