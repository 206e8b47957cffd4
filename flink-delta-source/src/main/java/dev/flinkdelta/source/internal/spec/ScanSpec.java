package dev.flinkdelta.source.internal.spec;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.scan.FileFilter;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.types.logical.RowType;

/**
 * All that defines a scan. It is made where the job is planned, and travels in the job graph.
 *
 * @param version the version that was asked for, or else the newest at planning; the scan reads
 *     every file with this version's metadata
 */
public record ScanSpec(
    TableRef table,
    TableAccess access,
    Metadata metadata,
    long version,
    ReadOptions options,
    Query query)
    implements Serializable {

  public ScanSpec with(Query next) {
    return new ScanSpec(table, access, metadata, version, options, next);
  }

  public ScanSpec with(ReadOptions next) {
    return new ScanSpec(table, access, metadata, version, next, query);
  }

  /** Returns a scan of the named columns with the table's own types, or without names, of all. */
  public ScanSpec select(List<String> names) {
    List<ScanColumn> all = new ArrayList<>();
    for (RowType.RowField field : FlinkTypes.toFlink(metadata.schema()).getFields()) {
      all.add(new ScanColumn.Data(ColumnPath.of(field.getName()), field.getType()));
    }
    if (options.mode() == ReadOptions.Mode.CHANGE_FEED) {
      Provenance.CHANGE_FEED.forEach(provenance -> all.add(ScanColumn.of(provenance)));
    }
    ScanSpec whole = with(query.withColumns(all));
    return names.isEmpty()
        ? whole
        : with(query.withColumns(names.stream().map(whole::indexOf).map(all::get).toList()));
  }

  /** Returns the position of a column in the scan's rows. */
  public int indexOf(String name) {
    List<String> names = query.columns().stream().map(ScanColumn::name).toList();
    for (int i = 0; i < names.size(); i++) {
      if (names.get(i).equalsIgnoreCase(name)) {
        return i;
      }
    }
    throw new DeltaException(
        "Cannot read " + table + ": there is no column `" + name + "`. Choose from " + names + ".");
  }

  public RowType rowType() {
    List<RowType.RowField> fields = new ArrayList<>();
    Set<String> taken = new HashSet<>();
    for (ScanColumn column : query.columns()) {
      String name = column.name();
      while (!taken.add(name)) {
        name += "_";
      }
      fields.add(new RowType.RowField(name, column.type()));
    }
    return new RowType(false, fields);
  }

  /** Returns the table's columns that the scan emits or filters by. */
  public Set<ColumnPath> usedColumns() {
    Set<ColumnPath> used = new HashSet<>(query.filter().columns());
    for (ScanColumn column : query.columns()) {
      if (column instanceof ScanColumn.Data data) {
        used.add(data.path());
      }
    }
    return used;
  }

  public FileFilter fileFilter() {
    return new FileFilter(metadata, query.filter(), options.zone());
  }

  /** Lists the files of the scan's version. */
  public CloseableIterator<AddFile> files() {
    return access.files(this);
  }

  public Versions.Latest latest() {
    try (Versions versions = access.versions(this)) {
      return versions.latest();
    }
  }
}
