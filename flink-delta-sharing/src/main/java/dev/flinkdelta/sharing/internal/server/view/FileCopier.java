package dev.flinkdelta.sharing.internal.server.view;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.FileKey;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.dv.DeletionVectors;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.scan.FileFilter;
import dev.flinkdelta.core.internal.sql.SparkExpression;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.read.DataFileReader;
import dev.flinkdelta.format.internal.read.FileRead;
import dev.flinkdelta.format.internal.read.ReadColumn;
import dev.flinkdelta.format.internal.read.ReadPlan;
import dev.flinkdelta.format.internal.read.RowBatch;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.write.TableFileWriter;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.format.internal.write.WrittenFiles;
import dev.flinkdelta.rows.internal.enforce.RowExpression;
import java.io.IOException;
import java.io.Serializable;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.roaringbitmap.RoaringBitmap;

/**
 * Copies the visible rows and columns of a source's file into new files of the view.
 *
 * <p>Rows that a deletion vector hides are left out, so a view needs no vectors and its files hold
 * no deleted row.
 */
record FileCopier(TableRef source, ViewProjection projection, TableRef target, Metadata metadata)
    implements Serializable {

  /** The tag that ties a view's file to the source's file. Tags are never served. */
  static final String ORIGIN = "flink.view.origin";

  private static final WriteOptions OPTIONS = WriteOptions.DEFAULT.withMemoryBudget(32 << 20);
  private static final StructField CHANGE_TYPE =
      new StructField(ChangeFile.CHANGE_TYPE, PrimitiveType.STRING, true);

  String origin(FileAction file) {
    return FileKey.canonicalPath(source.root(), file.path());
  }

  /** Tells, without opening a file, whether it may hold a visible row. */
  FileFilter pruner() {
    return new FileFilter(projection.source(), condition().skipping(), ZoneId.systemDefault());
  }

  /** Copies a data file or a change file. One without visible rows gives none. */
  List<FileAction> copy(FileAction file) throws IOException {
    boolean changes = file instanceof ChangeFile;
    StructType written = changes ? projection.visible().add(CHANGE_TYPE) : projection.visible();
    ProjectedRowData visible =
        ProjectedRowData.from(IntStream.range(0, projection.visible().size()).toArray());
    RowExpression filter = filter();
    try (DataFileReader reader =
            read(file).without(DeletionVectors.read(source, file.deletionVector())).open();
        TableFileWriter writer =
            new TableFileWriter(
                target.storage(),
                target.root(),
                metadata,
                FlinkTypes.toFlink(written),
                changes ? OPTIONS.forChangeData() : OPTIONS)) {
      for (RowBatch batch = reader.next(); batch != null; batch = reader.next()) {
        for (int i = 0; i < batch.size(); i++) {
          RowData row = batch.row(i);
          if (filter.isTrue(row)) {
            visible.replaceRow(row);
            writer.write(changes ? new JoinedRowData(visible, changeType(row)) : visible);
          }
        }
      }
      WrittenFiles files = writer.finish();
      Map<String, String> tags = Map.of(ORIGIN, origin(file));
      return changes
          ? List.copyOf(files.changeFiles())
          : files.addFiles(true).stream().<FileAction>map(add -> add.withTags(tags)).toList();
    }
  }

  /** Tells whether a visible row is among those in which two vectors of a file differ. */
  boolean differs(RemoveFile before, AddFile after) throws IOException {
    RoaringBitmap positions = DeletionVectors.read(source, before.deletionVector());
    positions.xor(DeletionVectors.read(source, after.deletionVector()));
    RowExpression filter = filter();
    try (DataFileReader reader = read(after).only(positions).open()) {
      for (RowBatch batch = reader.next(); batch != null; batch = reader.next()) {
        for (int i = 0; i < batch.size(); i++) {
          if (filter.isTrue(batch.row(i))) {
            return true;
          }
        }
      }
    }
    return false;
  }

  /**
   * Returns the change type for the view. An update can move a row into or out of the view, and
   * nothing links its before and after images.
   */
  private RowData changeType(RowData row) {
    String type = row.getString(projection.read().size()).toString();
    if (projection.filter() != null) {
      type = type.replace("update_preimage", "delete").replace("update_postimage", "insert");
    }
    return GenericRowData.of(StringData.fromString(type));
  }

  private FileRead read(FileAction file) {
    List<ReadColumn> columns =
        new ArrayList<>(ReadColumn.allOf(FlinkTypes.toFlink(projection.read())));
    if (file instanceof ChangeFile) {
      columns.add(
          ReadColumn.stored(CHANGE_TYPE.name(), FlinkTypes.toFlink(CHANGE_TYPE.type(), true)));
    }
    return new ReadPlan(projection.source(), columns, condition().skipping())
        .file(source.storage(), source.root().resolve(file.path()), file.size())
        .partitionValues(file.partitionValues());
  }

  private RowExpression filter() {
    return new RowExpression(condition(), projection.read(), FlinkTypes.toFlink(projection.read()));
  }

  private SparkExpression condition() {
    return SparkExpression.condition(
        Objects.requireNonNullElse(projection.filter(), "TRUE"), projection.read(), ZoneOffset.UTC);
  }
}
