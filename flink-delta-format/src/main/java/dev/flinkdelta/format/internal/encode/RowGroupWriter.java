package dev.flinkdelta.format.internal.encode;

import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.types.logical.LogicalType;

/** Encodes batches of rows into the columns of one row group, in memory. */
final class RowGroupWriter {
  private final List<ColumnWriter> columns = new ArrayList<>();
  private final FileLayout layout;
  private final PageWorkspace scratch;
  private final long expectedRows;
  private final Map<ColumnPath, long[]> nullCounts;
  private final StructShredder root;
  private long rows;

  /**
   * Starts a row group.
   *
   * @param nullCounts counters to add to, for the fields that have statistics
   */
  RowGroupWriter(FileLayout layout, long expectedRows, Map<ColumnPath, long[]> nullCounts) {
    this.layout = layout;
    this.expectedRows = expectedRows;
    this.nullCounts = nullCounts;
    scratch = new PageWorkspace(layout.settings().codec());
    root = new StructShredder(layout.root(), children(layout.root()));
  }

  /** Adds rows. Pages are shorter where the pending ones of all columns would crowd the memory. */
  void write(RowBuffer batch, long memoryLimit) throws IOException {
    int added = root.writeRows(batch);
    rows += added;
    for (ColumnWriter column : columns) {
      column.endBatch(added, memoryLimit / columns.size());
    }
  }

  long rows() {
    return rows;
  }

  List<ColumnWriter> columns() {
    return columns;
  }

  long size() {
    long size = 0;
    for (ColumnWriter column : columns) {
      size += column.size();
    }
    return size;
  }

  long memory() {
    long memory = scratch.memory();
    for (ColumnWriter column : columns) {
      memory += column.memory();
    }
    return memory;
  }

  private List<Shredder> children(StoredField field) {
    List<Shredder> shredders = new ArrayList<>();
    for (StoredField child : field.children()) {
      Shredder shredder = shredder(child);
      long[] nulls = nullCounts.get(child.path());
      shredders.add(
          nulls == null
              ? shredder
              : (data, entries) -> {
                nulls[0] += entries.count - entries.present;
                shredder.write(data, entries);
              });
    }
    return shredders;
  }

  private Shredder shredder(StoredField field) {
    if (field.type() instanceof StructType) {
      return new StructShredder(field, children(field));
    } else if (!field.children().isEmpty()) {
      return new ListShredder(field, children(field));
    } else if (field.type() == PrimitiveType.VARIANT) {
      Shredder value = binaryColumn(field, BinaryLoader.variantPart(false));
      Shredder metadata = binaryColumn(field, BinaryLoader.variantPart(true));
      return (data, entries) -> {
        value.write(data, entries);
        metadata.write(data, entries);
      };
    }
    PhysicalType type = PhysicalType.of(field.type());
    LogicalType source =
        field.source() == null ? FlinkTypes.toFlink(field.type(), true) : field.source();
    return switch (type.id()) {
      case BOOLEAN -> column(field, new BooleanEncoder());
      case BYTE_ARRAY -> binaryColumn(field, BinaryLoader::strings);
      case FIXED_LEN_BYTE_ARRAY -> binaryColumn(field, BinaryLoader.decimals(source, type));
      default ->
          column(field, new NumberEncoder(type, new NumberLoader(source, field.type()), scratch));
    };
  }

  private Shredder binaryColumn(StoredField field, BinaryLoader loader) {
    return column(field, new BinaryEncoder(PhysicalType.of(field.type()), loader, scratch));
  }

  private Shredder column(StoredField field, ValueEncoder values) {
    ColumnWriter column =
        new ColumnWriter(
            field,
            values,
            scratch,
            expectedRows,
            layout.history(columns.size()),
            layout.settings());
    columns.add(column);
    return column;
  }
}
