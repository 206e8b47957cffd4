package dev.flinkdelta.sink.internal.write;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.scan.FileFilter;
import dev.flinkdelta.core.internal.sql.SparkExpression;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.write.TableFileWriter;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.rows.internal.commit.ChangeFileWriter;
import dev.flinkdelta.rows.internal.commit.ChangeFileWriter.ChangeType;
import dev.flinkdelta.rows.internal.compact.RewriteReader;
import dev.flinkdelta.rows.internal.enforce.RowEnforcer;
import dev.flinkdelta.rows.internal.enforce.RowExpression;
import dev.flinkdelta.sink.internal.state.WriteBasis;
import dev.flinkdelta.sink.internal.state.WriteResult;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Writes the new rows of a {@code replaceWhere}, and at the end takes the matching rows out of this
 * writer's share of the old files. Each old file is a result of its own.
 */
final class ReplaceWhereWriter implements TableWriter<RowData> {
  private final WriterContext context;
  private final TableRef table;
  private final WriteBasis basis;
  private final Metadata metadata;

  private final AppendWriter newRows;
  private final SparkExpression condition;
  private final boolean wholeFiles;

  /**
   * Writes the new rows to change files too. Deleting a part of a file needs change files, and a
   * commit that has any must list all its changes in them.
   */
  private final @Nullable ChangeFileWriter inserts;

  ReplaceWhereWriter(
      WriterContext context, TableRef table, WriteBasis basis, RowEnforcer enforcer, String text) {
    this.context = context;
    this.table = table;
    this.basis = basis;
    this.metadata = basis.metadata();

    this.newRows = new AppendWriter(context, table, basis, enforcer);
    this.condition = SparkExpression.condition(text, metadata.schema(), context.spec().zone());
    this.wholeFiles =
        condition.columns().stream()
            .allMatch(c -> basis.metadata().isPartitionColumn(c.names().get(0)));
    this.inserts =
        !wholeFiles && TableProperties.CHANGE_DATA_FEED.get(metadata)
            ? context.changeFileWriter(table, metadata, enforcer.outputType())
            : null;
  }

  @Override
  public void write(RowData row) {
    RowData stored = newRows.store(row);
    if (inserts != null) {
      inserts.write(stored, ChangeType.INSERT);
    }
  }

  @Override
  public void flush(boolean endOfInput, List<WriteResult> results) throws IOException {
    newRows.flush(endOfInput, results);
    if (inserts != null) {
      results.add(result(inserts.finish()));
    }
    TaskInfo task = context.flink().getTaskInfo();
    int shares = wholeFiles ? 1 : task.getNumberOfParallelSubtasks();
    if (!endOfInput || basis.createsTable() || task.getIndexOfThisSubtask() >= shares) {
      return;
    }
    FileFilter filter = new FileFilter(metadata, condition.skipping(), context.spec().zone());
    List<AddFile> share =
        table
            .log()
            .snapshotAt(basis.version())
            .files()
            .<AddFile>mapNonNull(
                file ->
                    Math.floorMod(file.path().hashCode(), shares) == task.getIndexOfThisSubtask()
                            && filter.mightMatch(file)
                        ? file
                        : null)
            .toList();
    for (AddFile file : share) {
      results.add(result(wholeFiles ? removeIfMatching(file) : split(file)));
    }
  }

  private List<FileAction> removeIfMatching(AddFile file) {
    Object matches =
        condition.evaluate(
            slot -> {
              StructField column =
                  metadata.schema().find(condition.columns().get(slot)).orElseThrow();
              return FileFilter.partitionValue(file, column, context.spec().zone());
            });
    return Boolean.TRUE.equals(matches)
        ? List.of(file.remove(System.currentTimeMillis(), true))
        : List.of();
  }

  private List<FileAction> split(AddFile file) throws IOException {
    RowType type = FlinkTypes.toFlink(metadata.schema());
    RowExpression replaced = RowExpression.asStored(condition, metadata, type);
    WriteOptions options =
        context
            .writeOptions(metadata)
            .withExtraColumns(RewriteReader.trackingColumns(table, metadata));
    ProjectedRowData withoutIds =
        ProjectedRowData.from(IntStream.range(0, type.getFieldCount()).toArray());
    long[] matches = {0};
    try (TableFileWriter kept =
            context.fileWriter(table, metadata, RewriteReader.rowType(table, metadata), options);
        ChangeFileWriter deletes =
            inserts == null ? null : context.changeFileWriter(table, metadata, type)) {
      new RewriteReader(table, metadata, context.spec().zone())
          .read(
              file,
              (row, position) -> {
                if (!replaced.isTrue(row)) {
                  kept.write(row);
                  return;
                }
                matches[0]++;
                if (deletes != null) {
                  deletes.write(withoutIds.replaceRow(row), ChangeType.DELETE);
                }
              });
      if (matches[0] == 0) {
        return List.of();
      }
      List<FileAction> actions = new ArrayList<>(kept.finish().addFiles(true));
      actions.add(file.remove(System.currentTimeMillis(), true));
      if (deletes != null) {
        actions.addAll(deletes.finish());
      }
      return actions;
    }
  }

  private WriteResult result(List<? extends FileAction> files) {
    return new WriteResult(table.root(), basis, List.copyOf(files), List.of());
  }

  @Override
  public void close() {
    IOUtils.closeAllQuietly(newRows, inserts);
  }
}
