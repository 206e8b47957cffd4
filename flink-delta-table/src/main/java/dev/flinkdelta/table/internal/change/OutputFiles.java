package dev.flinkdelta.table.internal.change;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.format.internal.write.MemoryBudget;
import dev.flinkdelta.format.internal.write.TableFileWriter;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.rows.internal.commit.ChangeFileWriter;
import dev.flinkdelta.rows.internal.commit.ChangeFileWriter.ChangeType;
import dev.flinkdelta.rows.internal.compact.RewriteReader;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * One task's new data files and change files.
 *
 * <p>An old row has the table's columns and, under row tracking, its id and version. A new row has
 * only the columns.
 */
final class OutputFiles implements AutoCloseable {
  private final int[] columns;
  private final boolean tracked;
  private final TableFileWriter data;
  private final @Nullable ChangeFileWriter changes;

  OutputFiles(ChangePlan plan) {
    RowType stored = RewriteReader.rowType(plan.table(), plan.metadata());
    int count = plan.metadata().schema().size();
    columns = IntStream.range(0, count).toArray();
    tracked = stored.getFieldCount() > count;
    WriteOptions options =
        WriteOptions.DEFAULT
            .withMemoryBudget(
                new MemoryBudget(plan.options().get(DeltaOptions.SINK_BUFFER_SIZE).getBytes()))
            .withTargetFileSize(
                plan.options()
                    .getOptional(DeltaOptions.SINK_TARGET_FILE_SIZE)
                    .map(MemorySize::getBytes)
                    .orElseGet(() -> TableProperties.TARGET_FILE_SIZE.get(plan.metadata())));
    List<String> tracking = stored.getFieldNames().subList(count, stored.getFieldCount());
    data =
        new TableFileWriter(
            plan.table().storage(),
            plan.table().root(),
            plan.metadata(),
            stored,
            options.withExtraColumns(tracking));
    RowType own = new RowType(stored.getFields().subList(0, count));
    // Readers work out a commit that only adds rows from its data files.
    boolean removes =
        plan.layout().has(ClauseEffect.Kind.UPDATE) || plan.layout().has(ClauseEffect.Kind.DELETE);
    changes =
        removes && TableProperties.CHANGE_DATA_FEED.get(plan.metadata())
            ? new ChangeFileWriter(plan.table(), plan.metadata(), own, options)
            : null;
  }

  boolean recordsChanges() {
    return changes != null;
  }

  void copy(RowData old) {
    data.write(old);
  }

  void insert(RowData row) {
    data.write(tracked ? new JoinedRowData(row, new GenericRowData(2)) : row);
    note(row, ChangeType.INSERT);
  }

  /**
   * Writes an updated row under its old row id. Its commit version is left NULL, which readers take
   * to mean the version of the new file.
   */
  void update(RowData old, RowData row) {
    data.write(
        tracked
            ? new JoinedRowData(row, GenericRowData.of(old.getLong(columns.length), null))
            : row);
    note(old, ChangeType.UPDATE_PREIMAGE);
    note(row, ChangeType.UPDATE_POSTIMAGE);
  }

  void delete(RowData old) {
    note(old, ChangeType.DELETE);
  }

  private void note(RowData row, ChangeType type) {
    if (changes != null) {
      RowData own = tracked ? ProjectedRowData.from(columns).replaceRow(row) : row;
      changes.write(own, type);
    }
  }

  List<Action> finish() {
    List<Action> actions = new ArrayList<>(data.finish().addFiles(true));
    if (changes != null) {
      actions.addAll(changes.finish());
    }
    return actions;
  }

  @Override
  public void close() {
    try (data) {
      if (changes != null) {
        changes.close();
      }
    }
  }
}
