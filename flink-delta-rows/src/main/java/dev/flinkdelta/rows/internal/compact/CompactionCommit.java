package dev.flinkdelta.rows.internal.compact;

import dev.flinkdelta.core.ConcurrentCommitException;
import dev.flinkdelta.core.ConcurrentDeleteReadException;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.dv.DeletionVectors;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.schema.IcebergCompat;
import dev.flinkdelta.core.internal.txn.CommitResult;
import dev.flinkdelta.core.internal.txn.RetryPolicy;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.rows.internal.commit.RowChange;
import dev.flinkdelta.rows.internal.commit.RowCommit;
import dev.flinkdelta.rows.internal.commit.RowDelta;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.files.LiveFiles;
import dev.flinkdelta.rows.internal.files.SideData;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import org.roaringbitmap.RoaringBitmap;

/**
 * Commits rewrites with {@code dataChange=false}, however many rows were deleted meanwhile.
 *
 * <p>The new files keep exactly the rows that are still live in the old ones. An old file that has
 * left the table has none: whoever removed it deleted its rows or wrote them elsewhere.
 */
public final class CompactionCommit implements RowChange {
  /**
   * Retries almost at once, since a longer pause only lets a concurrent stream delete more rows.
   */
  private static final RetryPolicy RETRIES =
      new RetryPolicy(
          1_000, Duration.ofMillis(1), Duration.ofMillis(20), RetryPolicy.DEFAULT.timeout());

  /** The operation of a rewrite whose purpose is that deleted values leave the table's files. */
  public static final String REORG = "REORG";

  /** What a compaction committed. */
  public record Result(long version, List<RemoveFile> removed, List<AddFile> added) {}

  private final TableRef table;
  private final List<Rewrite> rewrites;
  private final LiveFiles inputs;
  private boolean purgedSince;

  private CompactionCommit(Snapshot read, List<Rewrite> rewrites) {
    this.table = read.table();
    this.rewrites = rewrites;
    this.inputs =
        LiveFiles.following(read, rewrites.stream().flatMap(it -> it.inputs().stream()).toList());
  }

  /**
   * Commits as OPTIMIZE. After a conflict, the rewritten files are deleted.
   *
   * @param read the version from which the inputs were taken
   * @param metrics for the history, besides the counts of files and bytes
   */
  public static Result commit(
      Snapshot read,
      List<Rewrite> rewrites,
      Map<String, String> parameters,
      Map<String, ? extends Number> metrics) {
    return commit(
        read, rewrites, Transaction.on(read).operation("OPTIMIZE", parameters).metrics(metrics));
  }

  /** Does the same in a transaction on {@code read} that names its own operation. */
  public static Result commit(Snapshot read, List<Rewrite> rewrites, Transaction txn) {
    rewrites.forEach(rewrite -> checkRowCount(read.table(), rewrite));
    txn.retries(RETRIES).tolerates(CompactionCommit::storesRowsAlike).keepsRowIds();
    CommitResult result;
    try {
      result = new RowCommit(read.table()).commit(txn, new CompactionCommit(read, rewrites));
    } catch (ConcurrentCommitException e) {
      rewrites.forEach(rewrite -> rewrite.discard(read.table()));
      throw e;
    }
    rewrites.forEach(it -> it.outputs().forEach(out -> out.origins().discard(read.table())));
    return new Result(
        result.version(),
        result.commit().all(RemoveFile.class),
        result.commit().all(AddFile.class));
  }

  private static boolean storesRowsAlike(Metadata before, Metadata after) {
    return before.schema().equals(after.schema())
        && before.partitionColumns().equals(after.partitionColumns())
        && before.columnMappingMode() == after.columnMappingMode()
        && IcebergCompat.isEnabled(before) == IcebergCompat.isEnabled(after)
        && TableProperties.ROW_TRACKING.get(before).equals(TableProperties.ROW_TRACKING.get(after));
  }

  /** The last guard against losing or doubling rows. */
  private static void checkRowCount(TableRef table, Rewrite rewrite) {
    if (rewrite.inputs().stream().allMatch(file -> file.numRecords().isPresent())) {
      long read = liveRows(rewrite.inputs());
      long written = rewrite.outputs().stream().mapToLong(out -> liveRows(out.files())).sum();
      if (read != written) {
        throw new DeltaException(
            ("Cannot compact %s: by the log, %s and the files beside it hold %d rows, but %d were"
                    + " read. Nothing was committed. Check these files and their statistics.")
                .formatted(table, rewrite.inputs().get(0).path(), read, written));
      }
    }
  }

  private static long liveRows(List<AddFile> files) {
    return files.stream()
        .mapToLong(it -> it.numRecords().orElseThrow() - it.deletedRecords())
        .sum();
  }

  @Override
  public void applyTo(Snapshot tip, RowDelta delta) throws IOException {
    inputs.advanceTo(
        tip,
        new LiveFiles.Listener() {
          @Override
          public void reached(Commit commit) {
            purgedSince |= REORG.equals(commit.info().operation());
          }
        });
    boolean any = false;
    for (Rewrite rewrite : rewrites) {
      any |= apply(rewrite, tip, delta);
    }
    if (!any) {
      throw new ConcurrentDeleteReadException(
          ("Cannot compact %s: by version %d, other writers had removed or rewritten the same"
                  + " files. Nothing was committed. Run it again if there is still need.")
              .formatted(table, tip.version()),
          tip.version());
    }
  }

  /** Returns false for a rewrite that can no longer be used. */
  private boolean apply(Rewrite rewrite, Snapshot tip, RowDelta delta) throws IOException {
    long now = System.currentTimeMillis();
    List<RemoveFile> removals = new ArrayList<>();
    List<RoaringBitmap> deletedSince = new ArrayList<>();
    // Only a table with deletion vectors takes upserts, and only those follow moves.
    boolean hasVectors = TableProperties.DELETION_VECTORS.get(tip.metadata());
    for (int i = 0; i < rewrite.inputs().size(); i++) {
      AddFile input = rewrite.inputs().get(i);
      LiveFile current = inputs.get(inputs.pathOf(input));
      if (current == null) {
        deletedSince.add(RoaringBitmap.bitmapOfRange(0, input.numRecords().orElse(1L << 31)));
        continue;
      }
      RemoveFile removal = current.add().remove(now, false);
      removals.add(hasVectors ? rewrite.withMove(i, removal) : removal);
      if (Objects.equals(current.add().deletionVector(), input.deletionVector())) {
        deletedSince.add(new RoaringBitmap());
        continue;
      }
      RoaringBitmap skipped = DeletionVectors.read(table, input.deletionVector());
      if (!current.deleted(table).contains(skipped)) {
        // A RESTORE brought back rows that we did not copy.
        return false;
      }
      deletedSince.add(RoaringBitmap.andNot(current.deleted(table), skipped));
    }
    boolean untouched = deletedSince.stream().allMatch(RoaringBitmap::isEmpty);
    // The new files hold the rows that were deleted meanwhile, which would undo a purge.
    boolean mayHideRows = hasVectors && !purgedSince;
    if (removals.isEmpty() || (!untouched && !mayHideRows)) {
      return false;
    }
    delta.include(removals);
    for (Rewrite.Output output : rewrite.outputs()) {
      if (untouched) {
        delta.include(rewrite.added(output));
      } else {
        carryOver(rewrite.added(output), output.origins(), deletedSince, delta);
      }
    }
    return true;
  }

  private void carryOver(
      List<AddFile> files, SideData origins, List<RoaringBitmap> deletedSince, RowDelta delta)
      throws IOException {
    long[] ends = new long[files.size()];
    List<RoaringBitmap> deleted = new ArrayList<>();
    for (int i = 0; i < ends.length; i++) {
      ends[i] = (i == 0 ? 0 : ends[i - 1]) + files.get(i).numRecords().orElseThrow();
      deleted.add(new RoaringBitmap());
    }
    RowOrigins.follow(
        table,
        origins,
        deletedSince,
        row -> {
          int file = Math.abs(Arrays.binarySearch(ends, row) + 1);
          deleted.get(file).add((int) (row - (file == 0 ? 0 : ends[file - 1])));
        });
    for (int i = 0; i < ends.length; i++) {
      LiveFile file = LiveFile.of(table, files.get(i));
      if (deleted.get(i).getLongCardinality() < file.rowCount(table)) {
        delta.add(file);
        delta.delete(file, deleted.get(i));
      }
    }
  }

  /** Counts under the names that Spark gives an OPTIMIZE's metrics. */
  @Override
  public Map<String, Long> metrics(RowDelta delta, List<Action> actions) {
    LongSummaryStatistics added = new LongSummaryStatistics();
    LongSummaryStatistics removed = new LongSummaryStatistics();
    long vectors = 0;
    for (Action action : actions) {
      if (action instanceof AddFile file) {
        added.accept(file.size());
      } else if (action instanceof RemoveFile file) {
        removed.accept(file.size());
        vectors += file.deletionVector() == null ? 0 : 1;
      }
    }
    return Map.of(
        "numAddedFiles",
        added.getCount(),
        "numAddedBytes",
        added.getSum(),
        "numRemovedFiles",
        removed.getCount(),
        "numRemovedBytes",
        removed.getSum(),
        "numDeletionVectorsRemoved",
        vectors);
  }
}
