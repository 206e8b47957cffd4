package dev.flinkdelta.source.internal.reader;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.dv.DeletionVectors;
import dev.flinkdelta.core.internal.dv.VectorFetch;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.OpenAhead;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.core.internal.storage.StorageClients;
import dev.flinkdelta.format.internal.read.DataFileReader;
import dev.flinkdelta.format.internal.read.FileRead;
import dev.flinkdelta.format.internal.read.ReadColumn;
import dev.flinkdelta.format.internal.read.ReadCounters;
import dev.flinkdelta.format.internal.read.ReadPlan;
import dev.flinkdelta.format.internal.read.RowBatch;
import dev.flinkdelta.source.internal.spec.Provenance;
import dev.flinkdelta.source.internal.spec.ReadOptions;
import dev.flinkdelta.source.internal.spec.ScanColumn;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import dev.flinkdelta.source.internal.split.FileSplit;
import dev.flinkdelta.source.internal.split.RowSelection;
import dev.flinkdelta.source.internal.split.SplitOpener;
import dev.flinkdelta.source.internal.split.SplitRows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Opens splits in the table's own storage. */
public final class TableSplitOpener implements SplitOpener {

  private final TableRef table;
  private final ReadCounters counters;
  private final boolean changelog;
  private final ReadPlan dataFiles;
  private final ReadPlan changeFiles;
  private final int[] emitted;
  private final NullCheck nulls;
  private final CharColumns chars;
  private final StorageClients.Lease storage;

  public TableSplitOpener(ScanSpec spec, ReadCounters counters) {
    List<ScanColumn> columns = new ArrayList<>(spec.query().columns());
    this.table = spec.table();
    this.counters = counters;
    this.changelog = spec.options().mode() == ReadOptions.Mode.CHANGELOG;
    this.emitted = IntStream.range(0, columns.size()).toArray();
    this.nulls = new NullCheck(spec);
    this.chars = new CharColumns(spec, columns.size());
    columns.addAll(chars.compared());
    this.dataFiles = plan(spec, columns, false);
    if (changelog) {
      columns.add(ScanColumn.of(Provenance.CHANGE_TYPE));
    }
    this.changeFiles = plan(spec, columns, true);
    this.storage = table.ownStorage();
  }

  @Override
  public void close() {
    storage.close();
  }

  @Override
  public SplitRows open(FileSplit split) throws IOException {
    return open(split, table.storage());
  }

  @Override
  public OpenAhead<SplitRows> open(List<FileSplit> splits) {
    VectorFetch vectors = fetchVectors(splits, table.storage());
    return new OpenAhead<>(
        splits, OpenAhead.depthFor(table.root()), split -> open(split, table.storage(), vectors));
  }

  /** Opens a split whose file and deletion vectors are reached through other storage. */
  public SplitRows open(FileSplit split, Storage storage) throws IOException {
    return open(split, storage, fetchVectors(List.of(split), storage));
  }

  private VectorFetch fetchVectors(List<FileSplit> splits, Storage files) {
    return new VectorFetch(
        files,
        table.root(),
        splits.stream()
            .map(FileSplit::rows)
            .flatMap(rows -> Stream.of(rows.without(), rows.only())));
  }

  private SplitRows open(FileSplit split, Storage storage, VectorFetch vectors) throws IOException {
    RowSelection rows = split.rows();
    FileRead read =
        (rows.kind() == RowSelection.Kind.CHANGE_DATA ? changeFiles : dataFiles)
            .file(storage, table.root().resolve(split.file().path()), split.file().size())
            .partitionValues(split.file().partitionValues())
            .without(() -> vectors.read(rows.without()))
            .range(split.start(), split.end())
            .resumeAt(split.position())
            .counters(counters)
            .constant(Provenance.FILE_PATH.key(), text(split.file().path()))
            .constant(Provenance.COMMIT_VERSION.key(), split.origin().version())
            .constant(
                Provenance.COMMIT_TIMESTAMP.key(),
                TimestampData.fromEpochMillis(split.origin().timestamp()))
            .constant(
                Provenance.CHANGE_TYPE.key(),
                text(rows.kind() == RowSelection.Kind.REMOVED ? "delete" : "insert"));
    if (rows.only() != null) {
      read = read.only(vectors.read(rows.only()));
    }
    UnaryOperator<RowData> kinds = rowKinds(split);
    return new Rows(read.open(), split, row -> chars.pad(kinds.apply(row)), nulls, chars);
  }

  @Override
  public RoaringBitmap deletedRows(FileSplit split) {
    return deletedRows(split, table.storage());
  }

  public RoaringBitmap deletedRows(FileSplit split, Storage storage) {
    return DeletionVectors.read(storage, table.root(), split.rows().without());
  }

  private static StringData text(String text) {
    return StringData.fromBytes(text.getBytes(UTF_8));
  }

  private UnaryOperator<RowData> rowKinds(FileSplit split) {
    UnaryOperator<RowData> wanted = row -> ProjectedRowData.from(emitted).replaceRow(row);
    UnaryOperator<RowData> plain = chars.compared().isEmpty() ? row -> row : wanted;
    if (!changelog) {
      return plain;
    }
    return switch (split.rows().kind()) {
      case ADDED -> plain;
      case REMOVED -> row -> plain.apply(as(RowKind.DELETE, row));
      case CHANGE_DATA -> row -> wanted.apply(as(kindOf(row, split), row));
    };
  }

  private RowKind kindOf(RowData row, FileSplit split) {
    int last = emitted.length + chars.compared().size();
    String type = row.isNullAt(last) ? "" : row.getString(last).toString();
    return switch (type) {
      case "insert", "update_postimage" -> RowKind.INSERT;
      case "delete", "update_preimage" -> RowKind.DELETE;
      default ->
          throw new DeltaException(
              "Cannot read the change file "
                  + table.root().resolve(split.file().path())
                  + ": it has the unknown _change_type '"
                  + type
                  + "'. Start after version "
                  + split.origin().version()
                  + ".");
    };
  }

  private static RowData as(RowKind kind, RowData row) {
    row.setRowKind(kind);
    return row;
  }

  private static ReadPlan plan(ScanSpec spec, List<ScanColumn> columns, boolean changeFile) {
    return new ReadPlan(
        spec.metadata(),
        columns.stream().map(column -> readColumn(column, changeFile)).toList(),
        spec.query().filter(),
        spec.options().zone());
  }

  private static ReadColumn readColumn(ScanColumn column, boolean changeFile) {
    if (column instanceof ScanColumn.Data data) {
      return ReadColumn.nested(data.path().names(), data.type());
    }
    Provenance provenance = ((ScanColumn.Source) column).provenance();
    if (provenance == Provenance.ROW_POSITION) {
      return ReadColumn.position();
    }
    return provenance == Provenance.CHANGE_TYPE && changeFile
        ? ReadColumn.stored(ChangeFile.CHANGE_TYPE, column.type())
        : ReadColumn.constant(provenance.key(), column.type());
  }

  private record Rows(
      DataFileReader reader,
      FileSplit split,
      UnaryOperator<RowData> finish,
      NullCheck nulls,
      CharColumns chars)
      implements SplitRows {
    @Override
    public @Nullable Batch next() throws IOException {
      RowBatch batch = reader.next();
      while (batch != null && !chars.compared().isEmpty()) {
        batch = batch.only(chars::matches);
        if (batch != null) {
          break;
        }
        batch = reader.next();
      }
      if (batch == null) {
        return null;
      }
      nulls.check(batch, split);
      return new Decoded(batch, finish);
    }

    @Override
    public void close() throws IOException {
      reader.close();
    }
  }

  private record Decoded(RowBatch batch, UnaryOperator<RowData> finish) implements SplitRows.Batch {
    @Override
    public int size() {
      return batch.size();
    }

    @Override
    public RowData row(int index) {
      return finish.apply(batch.row(index));
    }

    @Override
    public long position(int index) {
      return batch.position(index);
    }
  }
}
