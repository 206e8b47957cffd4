package dev.flinkdelta.table.internal.change;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.action.RemoveFile;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What one task wrote, or all of them.
 *
 * @param copied the unchanged rows that moved to new files
 */
record WriteReport(List<Action> actions, List<Long> rowsByEffect, long copied)
    implements Serializable {
  static WriteReport sum(List<WriteReport> reports, int effects) {
    return new WriteReport(
        reports.stream().flatMap(report -> report.actions.stream()).toList(),
        IntStream.range(0, effects)
            .mapToObj(i -> reports.stream().mapToLong(report -> report.rowsByEffect.get(i)).sum())
            .toList(),
        reports.stream().mapToLong(WriteReport::copied).sum());
  }

  /** Counts under the names that Spark uses for the operation. */
  Map<String, Long> metrics(List<ClauseEffect> effects, boolean merge) {
    Set<String> marked =
        all(AddFile.class).stream()
            .filter(file -> file.deletionVector() != null)
            .map(AddFile::path)
            .collect(Collectors.toSet());
    List<AddFile> added =
        all(AddFile.class).stream().filter(f -> !marked.contains(f.path())).toList();
    List<RemoveFile> removed =
        all(RemoveFile.class).stream().filter(f -> !marked.contains(f.path())).toList();
    List<RemoveFile> hadVectors =
        all(RemoveFile.class).stream().filter(f -> f.deletionVector() != null).toList();
    long updated = rows(effects, e -> e.kind() == ClauseEffect.Kind.UPDATE);
    long deleted = rows(effects, e -> e.kind() == ClauseEffect.Kind.DELETE);

    Map<String, Long> metrics = new HashMap<>();
    metrics.put(merge ? "numTargetFilesAdded" : "numAddedFiles", (long) added.size());
    metrics.put(merge ? "numTargetFilesRemoved" : "numRemovedFiles", (long) removed.size());
    metrics.put(
        merge ? "numTargetBytesAdded" : "numAddedBytes",
        added.stream().mapToLong(AddFile::size).sum());
    metrics.put(
        merge ? "numTargetBytesRemoved" : "numRemovedBytes",
        removed.stream().mapToLong(RemoveFile::size).sum());
    metrics.put(
        merge ? "numTargetChangeFilesAdded" : "numAddedChangeFiles",
        (long) all(ChangeFile.class).size());
    metrics.put(merge ? "numTargetRowsCopied" : "numCopiedRows", copied);
    String vectors = merge ? "numTargetDeletionVectors" : "numDeletionVectors";
    metrics.put(vectors + "Added", (long) marked.size());
    metrics.put(vectors + "Removed", (long) hadVectors.size());
    metrics.put(
        vectors + "Updated", hadVectors.stream().filter(f -> marked.contains(f.path())).count());
    if (!merge) {
      boolean update = effects.get(0).kind() == ClauseEffect.Kind.UPDATE;
      metrics.put(update ? "numUpdatedRows" : "numDeletedRows", updated + deleted);
      return metrics;
    }
    long inserted = rows(effects, e -> e.kind() == ClauseEffect.Kind.INSERT);
    long updatedBySource = rows(effects, e -> e.kind() == ClauseEffect.Kind.UPDATE && e.bySource());
    long deletedBySource = rows(effects, e -> e.kind() == ClauseEffect.Kind.DELETE && e.bySource());
    metrics.put("numTargetRowsInserted", inserted);
    metrics.put("numTargetRowsUpdated", updated);
    metrics.put("numTargetRowsDeleted", deleted);
    metrics.put("numTargetRowsMatchedUpdated", updated - updatedBySource);
    metrics.put("numTargetRowsMatchedDeleted", deleted - deletedBySource);
    metrics.put("numTargetRowsNotMatchedBySourceUpdated", updatedBySource);
    metrics.put("numTargetRowsNotMatchedBySourceDeleted", deletedBySource);
    metrics.put("numOutputRows", inserted + updated + copied);
    return metrics;
  }

  private long rows(List<ClauseEffect> effects, Predicate<ClauseEffect> which) {
    return IntStream.range(0, effects.size())
        .filter(i -> which.test(effects.get(i)))
        .mapToLong(rowsByEffect::get)
        .sum();
  }

  private <T> List<T> all(Class<T> kind) {
    return actions.stream().filter(kind::isInstance).map(kind::cast).toList();
  }
}
