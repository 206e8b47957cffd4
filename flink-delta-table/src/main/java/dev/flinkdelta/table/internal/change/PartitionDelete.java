package dev.flinkdelta.table.internal.change;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.expr.Bounds;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.scan.FileFilter;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import dev.flinkdelta.rows.internal.commit.RowCommit;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.rows.internal.statement.ReadCheck;
import dev.flinkdelta.rows.internal.statement.StatementChange;
import dev.flinkdelta.table.internal.TableSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;

/** Deletes whole partitions in the log, without a job. Their change feed is the files removed. */
public final class PartitionDelete {
  private PartitionDelete() {}

  /**
   * Returns false if the predicate fails on a partition, as a CAST may. Only a job can judge that.
   */
  public static boolean isCertain(Snapshot read, TableSpec table, Predicate partitions) {
    if (partitions.canEvaluate(column -> Bounds.UNKNOWN)) {
      return true;
    }
    FileFilter filter = new FileFilter(read.metadata(), partitions, table.zone());
    try (CloseableIterator<AddFile> doubtful =
        read.files().mapNonNull(file -> filter.isCertainAbout(file) ? null : file)) {
      return !doubtful.hasNext();
    }
  }

  /** Returns the rows deleted, unless a file has no row count. */
  public static Optional<Long> run(
      Snapshot read, TableSpec table, Predicate partitions, Operation operation) {
    read.checkWritable();
    operation.checkMayRemoveRows(read);
    FileFilter filter = new FileFilter(read.metadata(), partitions, table.zone());
    List<Action> removes = new ArrayList<>();
    long rows = 0;
    boolean counted = true;
    long now = System.currentTimeMillis();
    try (CloseableIterator<AddFile> files = read.files()) {
      while (files.hasNext()) {
        AddFile file = files.next();
        if (filter.mightMatch(file)) {
          removes.add(file.remove(now, true));
          counted &= file.numRecords().isPresent();
          rows += file.numRecords().orElse(0) - file.deletedRecords();
        }
      }
    }
    if (!removes.isEmpty()) {
      Map<String, Long> metrics =
          new WriteReport(removes, List.of(rows), 0).metrics(List.of(ClauseEffect.DELETE), false);
      if (!counted) {
        metrics.remove("numDeletedRows");
      }
      Configuration options = Configuration.fromMap(table.options());
      ReadCheck check =
          new ReadCheck(
              read, partitions, true, options.get(DeltaOptions.SINK_ISOLATION_LEVEL), table.zone());
      new RowCommit(read.table())
          .commit(
              operation.begin(read, options, metrics),
              new StatementChange(read, removes, check, read.version()));
    }
    return counted ? Optional.of(rows) : Optional.empty();
  }
}
