package dev.flinkdelta.rows.internal.compact;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.storage.OpenAhead;
import dev.flinkdelta.format.internal.read.DataFileReader;
import dev.flinkdelta.format.internal.read.ReadColumn;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.rows.internal.files.FileRows;
import dev.flinkdelta.rows.internal.files.LiveFile;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.RowType;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads the live rows of files for a {@link RewriteWriter}, with their row ids if there are any.
 */
public final class RewriteReader {
  private final TableRef table;
  private final FileRows rows;
  private final int columns;
  private final boolean tracked;

  /** For a compaction, whose files keep their partition values as the log spells them. */
  public RewriteReader(TableRef table, Metadata metadata) {
    this(table, metadata, ZoneId.systemDefault());
  }

  public RewriteReader(TableRef table, Metadata metadata, ZoneId zone) {
    this(table, metadata, FlinkTypes.toFlink(metadata.schema()), zone);
  }

  /** Reads only some of the table's columns. The row's id and version follow those. */
  public RewriteReader(TableRef table, Metadata metadata, RowType wanted, ZoneId zone) {
    List<String> tracking = trackingColumns(table, metadata);
    List<ReadColumn> read = new ArrayList<>(ReadColumn.allOf(wanted));
    tracking.forEach(name -> read.add(ReadColumn.stored(name, new BigIntType())));
    this.table = table;
    this.rows = new FileRows(table, metadata, read).in(zone);
    this.columns = wanted.getFieldCount();
    this.tracked = !tracking.isEmpty();
  }

  /** Returns the table's columns, followed under row tracking by the row's id and version. */
  public static RowType rowType(TableRef table, Metadata metadata) {
    List<RowType.RowField> fields =
        new ArrayList<>(FlinkTypes.toFlink(metadata.schema()).getFields());
    for (String name : trackingColumns(table, metadata)) {
      fields.add(new RowType.RowField(name, new BigIntType()));
    }
    return new RowType(fields);
  }

  /** Returns the names under which files store row ids and versions, if the table tracks rows. */
  public static List<String> trackingColumns(TableRef table, Metadata metadata) {
    if (!TableProperties.ROW_TRACKING.get(metadata)) {
      return List.of();
    }
    List<String> names =
        List.of(
            TableProperties.ROW_ID_COLUMN.get(metadata),
            TableProperties.ROW_COMMIT_VERSION_COLUMN.get(metadata));
    if (names.contains("")) {
      throw cannotKeepIds(table, "it does not name the columns that store them");
    }
    return names;
  }

  /** Visits the rows that the file's deletion vector leaves. The visitor may keep them. */
  public void read(AddFile file, FileRows.Visitor visitor) throws IOException {
    read(List.of(file), index -> visitor);
  }

  /**
   * Visits the rows that the files' deletion vectors leave, a file after the other.
   *
   * @param visitors gives the visitor for a file's index, which may keep the rows
   */
  public void read(List<AddFile> files, IntFunction<FileRows.Visitor> visitors) throws IOException {
    try (OpenAhead<DataFileReader> opened =
        rows.openLiveRows(files.stream().map(file -> LiveFile.of(table, file)).toList())) {
      for (int i = 0; i < files.size(); i++) {
        FileRows.Visitor visitor =
            tracked ? withIds(files.get(i), visitors.apply(i)) : visitors.apply(i);
        FileRows.visit(opened.next(), visitor);
      }
    }
  }

  public void allBut(AddFile file, RoaringBitmap positions, FileRows.Visitor visitor)
      throws IOException {
    rows.allBut(file, positions, tracked ? withIds(file, visitor) : visitor);
  }

  public void only(AddFile file, RoaringBitmap positions, FileRows.Visitor visitor)
      throws IOException {
    rows.only(file, positions, tracked ? withIds(file, visitor) : visitor);
  }

  /** A row that was never rewritten has its id from its position, which is about to change. */
  private FileRows.Visitor withIds(AddFile file, FileRows.Visitor visitor) {
    Long firstId = file.baseRowId();
    Long version = file.defaultRowCommitVersion();
    if (firstId == null || version == null) {
      throw cannotKeepIds(table, "its file " + file.path() + " has none");
    }
    int[] tableColumns = IntStream.range(0, columns).toArray();
    return (row, position) -> {
      RowData ids =
          GenericRowData.of(
              row.isNullAt(columns) ? firstId + position : row.getLong(columns),
              row.isNullAt(columns + 1) ? version : row.getLong(columns + 1));
      visitor.visit(
          new JoinedRowData(ProjectedRowData.from(tableColumns).replaceRow(row), ids), position);
    };
  }

  private static DeltaException cannotKeepIds(TableRef table, String reason) {
    return new DeltaException(
        ("Cannot rewrite rows of %s: row tracking (rowTracking) must keep row ids, but %s. Set"
                + " 'delta.enableRowTracking' = 'false'.")
            .formatted(table, reason));
  }
}
