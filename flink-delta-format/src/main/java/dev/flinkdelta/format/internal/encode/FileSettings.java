package dev.flinkdelta.format.internal.encode;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.schema.IcebergCompat;
import dev.flinkdelta.core.internal.stats.BloomFilterColumns;
import dev.flinkdelta.core.internal.stats.StatsColumns;
import dev.flinkdelta.core.internal.types.ColumnPath;
import java.util.Set;

/**
 * What a table's properties ask of its data files.
 *
 * @param deltaEncodings whether pages may use the encodings that some older readers lack
 */
public record FileSettings(
    Codec codec,
    boolean deltaEncodings,
    Set<ColumnPath> statsColumns,
    Set<ColumnPath> bloomFilterColumns) {
  public static FileSettings of(Metadata table) {
    Codec codec = Codec.named(TableProperties.CODEC.get(table));
    String version = TableProperties.PARQUET_VERSION.get(table);
    // A table that keeps the default codec also keeps files that the oldest readers take.
    // So does one that is also read as Iceberg, whose reader for Spark long lacked these encodings.
    boolean byDefault = codec == Codec.ZSTD && !IcebergCompat.isEnabled(table);
    boolean deltaEncodings = version.isEmpty() ? byDefault : !version.startsWith("1");
    return new FileSettings(
        codec, deltaEncodings, StatsColumns.of(table), BloomFilterColumns.of(table));
  }

  /** Returns the settings for change files, which are only ever read whole. */
  public FileSettings withoutIndexes() {
    return new FileSettings(codec, deltaEncodings, Set.of(), Set.of());
  }
}
