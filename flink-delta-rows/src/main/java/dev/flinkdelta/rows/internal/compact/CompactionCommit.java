package dev.flinkdelta.rows.internal.compact;

import dev.flinkdelta.core.ConcurrentCommitException;
import dev.flinkdelta.core.ConcurrentDeleteReadException;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.dv.DeletionVectors;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.txn.CommitResult;
import dev.flinkdelta.core.internal.txn.RetryPolicy;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.files.LiveFiles;
import dev.flinkdelta.rows.internal.files.VectorUpdates;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Commits rewrites with {@code dataChange=false}, however many rows were deleted meanwhile.
 *
 * <p>The new files keep exactly the rows that are still live in the old ones. An old file that has
 * left the table has none: whoever removed it deleted its rows or wrote them elsewhere.
 */
public final class CompactionCommit {
  /** A pause would only let the stream that we are racing delete more rows. */
  private static final RetryPolicy RETRIES =
      new RetryPolicy(
          1_000, Duration.ofMillis(1), Duration.ofMillis(20), RetryPolicy.DEFAULT.timeout());

  /** What a compaction committed. */
  public record Result(long version, List<RemoveFile> removed, List<AddFile> added) {}

  private final TableRef table;
  private final List<Rewrite> rewrites;
  private final LiveFiles inputs;
  private VectorUpdates vectors;

  private CompactionCommit(Snapshot read, List<Rewrite> rewrites) {
    this.table = read.table();
    this.rewrites = rewrites;
    this.inputs =
        LiveFiles.following(read, rewrites.stream().flatMap(it -> it.inputs().stream()).toList());
    this.vectors = new VectorUpdates(table);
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
    Transaction txn = Transaction.on(read).operation("OPTIMIZE", parameters).metrics(metrics);
    rewrites.forEach(rewrite -> checkRowCount(read.table(), rewrite));
    CompactionCommit compaction = new CompactionCommit(read, rewrites);
    if (TableProperties.ROW_TRACKING.get(read.metadata())) {
      txn.tag("delta.rowTracking.preserved", "true");
    }
    CommitResult result;
    try {
      result =
          txn.retries(RETRIES)
              .tolerates(CompactionCommit::storesRowsAlike)
              .planned(
                  tip -> {
                    List<Action> actions = compaction.actionsAfter(tip);
                    txn.metrics(metrics(actions));
                    return actions;
                  })
              .commit();
    } catch (ConcurrentCommitException e) {
      compaction.vectors.discard();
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

  private List<Action> actionsAfter(Snapshot tip) throws IOException {
    vectors.discard();
    vectors = new VectorUpdates(table);
    inputs.advanceTo(tip);
    List<Action> actions = new ArrayList<>();
    try (VectorUpdates closing = vectors) {
      for (Rewrite rewrite : rewrites) {
        actions.addAll(actionsOf(rewrite, tip, closing));
      }
    }
    if (actions.isEmpty()) {
      throw new ConcurrentDeleteReadException(
          ("Cannot compact %s: by version %d, other writers had removed or rewritten the same"
                  + " files. Nothing was committed. Run it again if there is still need.")
              .formatted(table, tip.version()),
          tip.version());
    }
    return actions;
  }

  /** Returns nothing for a rewrite that can no longer be used. */
  private List<Action> actionsOf(Rewrite rewrite, Snapshot tip, VectorUpdates updates)
      throws IOException {
    long now = System.currentTimeMillis();
    List<Action> actions = new ArrayList<>();
    List<RoaringBitmap> deletedSince = new ArrayList<>();
    for (AddFile input : rewrite.inputs()) {
      LiveFile current = inputs.get(inputs.pathOf(input));
      if (current == null) {
        deletedSince.add(RoaringBitmap.bitmapOfRange(0, input.numRecords().orElse(1L << 31)));
        continue;
      }
      actions.add(current.add().remove(now, false));
      if (Objects.equals(current.add().deletionVector(), input.deletionVector())) {
        deletedSince.add(new RoaringBitmap());
        continue;
      }
      RoaringBitmap skipped = DeletionVectors.read(table, input.deletionVector());
      if (!current.deleted(table).contains(skipped)) {
        // A RESTORE brought back rows that we did not copy.
        return List.of();
      }
      deletedSince.add(RoaringBitmap.andNot(current.deleted(table), skipped));
    }
    boolean untouched = deletedSince.stream().allMatch(RoaringBitmap::isEmpty);
    if (actions.isEmpty()
        || (!untouched && !TableProperties.DELETION_VECTORS.get(tip.metadata()))) {
      return List.of();
    }
    for (Rewrite.Output output : rewrite.outputs()) {
      for (AddFile file : untouched ? output.files() : carryOver(output, deletedSince, updates)) {
        actions.add(spelledLike(rewrite.inputs().get(0), file));
      }
    }
    return actions;
  }

  /** Respelling would fix the zone of a timestamp that each reader takes to be in its own. */
  private static AddFile spelledLike(AddFile input, AddFile output) {
    Map<String, @Nullable String> values = new LinkedHashMap<>(output.partitionValues());
    values.replaceAll(input.partitionValues()::getOrDefault);
    return output.withPartitionValues(values);
  }

  private List<AddFile> carryOver(
      Rewrite.Output output, List<RoaringBitmap> deletedSince, VectorUpdates updates)
      throws IOException {
    long[] ends = new long[output.files().size()];
    List<RoaringBitmap> deleted = new ArrayList<>();
    for (int i = 0; i < ends.length; i++) {
      ends[i] = (i == 0 ? 0 : ends[i - 1]) + output.files().get(i).numRecords().orElseThrow();
      deleted.add(new RoaringBitmap());
    }
    RowOrigins.follow(
        table,
        output.origins(),
        deletedSince,
        row -> {
          int file = Math.abs(Arrays.binarySearch(ends, row) + 1);
          deleted.get(file).add((int) (row - (file == 0 ? 0 : ends[file - 1])));
        });
    List<AddFile> files = new ArrayList<>();
    for (int i = 0; i < ends.length; i++) {
      AddFile file = output.files().get(i);
      long rows = file.numRecords().orElseThrow();
      if (deleted.get(i).getLongCardinality() < rows) {
        files.add(updates.apply(file, deleted.get(i), rows));
      }
    }
    return files;
  }

  /** Counts under the names that Spark gives an OPTIMIZE's metrics. */
  private static Map<String, Long> metrics(List<Action> actions) {
    Map<String, Long> metrics = new HashMap<>();
    for (String name :
        List.of(
            "numAddedFiles",
            "numAddedBytes",
            "numRemovedFiles",
            "numRemovedBytes",
            "numDeletionVectorsRemoved")) {
      metrics.put(name, 0L);
    }
    for (Action action : actions) {
      if (action instanceof AddFile file) {
        metrics.merge("numAddedFiles", 1L, Long::sum);
        metrics.merge("numAddedBytes", file.size(), Long::sum);
      } else if (action instanceof RemoveFile file) {
        metrics.merge("numRemovedFiles", 1L, Long::sum);
        metrics.merge("numRemovedBytes", file.size(), Long::sum);
        metrics.merge(
            "numDeletionVectorsRemoved", file.deletionVector() == null ? 0L : 1L, Long::sum);
      }
    }
    return metrics;
  }
}
