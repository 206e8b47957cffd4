package dev.flinkdelta.format.internal.read;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.ColumnMappingMode;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.TableProperty;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.ReadableFile;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.decode.MalformedFileException;
import dev.flinkdelta.format.internal.decode.ParquetField;
import dev.flinkdelta.format.internal.decode.ParquetFile;
import dev.flinkdelta.format.internal.decode.UnreadableFileException;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells from its footer whether a file stores a column, at any depth, that the table lacks. */
public final class DroppedColumns {
  private final FileColumns columns;

  /** The column chunks that belong to a field of the table. */
  private final BitSet known = new BitSet();

  private DroppedColumns(FileColumns columns) {
    this.columns = columns;
  }

  public static boolean areIn(Storage storage, Location location, Metadata table)
      throws IOException {
    try (ReadableFile in = storage.open(location)) {
      ParquetFile file = new ParquetFile(in, bytes -> {});
      DroppedColumns search =
          new DroppedColumns(
              new FileColumns(
                  file,
                  table.columnMappingMode() == ColumnMappingMode.ID,
                  CalendarRebase.of(file.properties(), ZoneOffset.UTC)));
      search.mark(file.schema(), table.schema());
      for (TableProperty<String> hidden :
          List.of(TableProperties.ROW_ID_COLUMN, TableProperties.ROW_COMMIT_VERSION_COLUMN)) {
        search.mark(file.schema().child(hidden.get(table)), PrimitiveType.LONG);
      }
      return search.known.cardinality() < file.schema().leaves().size();
    } catch (MalformedFileException | UnreadableFileException e) {
      throw new DeltaException("Cannot read " + location + ": " + e.getMessage());
    }
  }

  private void mark(@Nullable ParquetField field, DataType type) {
    if (field == null) {
      return;
    }
    ParquetField repeated =
        field.children().size() == 1 && field.children().get(0).isRepeated()
            ? field.children().get(0)
            : null;
    if (type instanceof StructType struct) {
      struct.fields().forEach(member -> mark(columns.child(field, member), member.type()));
    } else if (type instanceof ArrayType array) {
      // A repeated field with no list around it is its own element.
      mark(repeated == null ? field : FileColumns.element(field, repeated), array.elementType());
    } else if (type instanceof MapType map && repeated != null) {
      List<ParquetField> parts = repeated.children();
      for (int i = 0; i < parts.size(); i++) {
        mark(parts.get(i), i == 0 ? map.keyType() : map.valueType());
      }
    } else {
      field.leaves().forEach(leaf -> known.set(leaf.firstLeaf()));
    }
  }
}
