package dev.flinkdelta.format.internal.read;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.expr.Bounds;
import dev.flinkdelta.core.internal.stats.ColumnStats;
import dev.flinkdelta.core.internal.stats.FileStats;
import dev.flinkdelta.core.internal.stats.StatsColumns;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.ReadableFile;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Values;
import dev.flinkdelta.format.internal.decode.MalformedFileException;
import dev.flinkdelta.format.internal.decode.ParquetField;
import dev.flinkdelta.format.internal.decode.ParquetFile;
import dev.flinkdelta.format.internal.decode.UnreadableFileException;
import java.io.IOException;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Statistics;

/** What the footer of any writer's Parquet file tells, in Delta's terms. */
public record FooterSummary(StructType schema, FileStats stats) {

  public static FooterSummary read(Storage storage, Location location) throws IOException {
    try (ReadableFile in = storage.open(location)) {
      ParquetFile file = new ParquetFile(in, bytes -> {});
      StructType schema = ParquetTypes.struct(file.schema());
      Map<ColumnPath, ColumnStats> columns = new LinkedHashMap<>();
      schema
          .leaves()
          .forEach(
              (path, leaf) -> {
                if (StatsColumns.hasBounds(leaf.type())) {
                  columns.put(path, stats(file, path, leaf.type()));
                }
              });
      return new FooterSummary(schema, new FileStats(file.rowCount(), columns, true));
    } catch (MalformedFileException | UnreadableFileException e) {
      throw new DeltaException("Cannot read " + location + ": " + e.getMessage());
    }
  }

  private static ColumnStats stats(ParquetFile file, ColumnPath path, DataType type) {
    ParquetField field = file.schema();
    for (String name : path.names()) {
      field = Objects.requireNonNull(field.child(name));
    }
    ColumnBounds reader =
        new ColumnBounds(
            file, field, type, CalendarRebase.of(file.properties(), ZoneId.systemDefault()));
    // Parquet's bounds leave out NaN, which Delta's must enclose.
    boolean bounded = type != PrimitiveType.FLOAT && type != PrimitiveType.DOUBLE;
    Object min = null;
    Object max = null;
    long nulls = 0;
    for (RowGroup group : file.rowGroups()) {
      Statistics stats = ParquetFile.chunk(group, field).getMeta_data().getStatistics();
      boolean counted = nulls >= 0 && stats != null && stats.isSetNull_count();
      nulls = counted ? nulls + stats.getNull_count() : -1;
      Bounds bounds = reader.ofRowGroup(group);
      if (bounds.min() != null && bounds.max() != null) {
        min = min == null || Values.compare(bounds.min(), min) < 0 ? bounds.min() : min;
        max = max == null || Values.compare(bounds.max(), max) > 0 ? bounds.max() : max;
      } else if (bounds.mayHaveValues()) {
        bounded = false;
      }
    }
    return new ColumnStats(bounded ? min : null, bounded ? max : null, nulls);
  }
}
