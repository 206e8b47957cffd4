package dev.flinkdelta.iceberg.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.schema.IcebergCompat;
import dev.flinkdelta.core.internal.stats.ColumnStats;
import dev.flinkdelta.core.internal.stats.FileStats;
import dev.flinkdelta.core.internal.stats.StatsReader;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.PartitionValues;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Describes a table's data files to Iceberg, with the statistics that let it skip them. */
final class DataFileConverter {
  private final Location root;
  private final StructType partitionColumns;
  private final PartitionSpec spec;
  private final Map<ColumnPath, StructField> leaves;
  private final StatsReader stats;

  DataFileConverter(Snapshot table, PartitionSpec spec) {
    this.root = table.table().root();
    this.partitionColumns = table.metadata().partitionSchema();
    this.spec = spec;
    this.leaves = table.metadata().dataSchema().leaves();
    this.stats = new StatsReader(table.metadata().dataSchema(), leaves.keySet());
  }

  DataFile added(AddFile file) {
    Optional<String> fault = IcebergCompat.fault(file);
    if (fault.isPresent()) {
      throw new DeltaException(
          "Cannot describe %s to Iceberg: %s. %s."
              .formatted(root, fault.get(), IcebergCompat.UPGRADE));
    }
    return named(file).withMetrics(metrics(stats.read(file.stats()))).build();
  }

  /** Iceberg finds a file that goes by its path and partition alone. */
  DataFile removed(FileAction file) {
    return named(file).withRecordCount(0).build();
  }

  private DataFiles.Builder named(FileAction file) {
    DataFiles.Builder builder =
        DataFiles.builder(spec)
            .withPath(root.resolve(file.path()).toString())
            .withFormat(FileFormat.PARQUET)
            .withFileSizeInBytes(Math.max(0, file.size()));
    if (spec.isUnpartitioned()) {
      return builder;
    }
    Map<String, @Nullable String> texts = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    texts.putAll(file.partitionValues());
    PartitionData partition = new PartitionData(spec.partitionType());
    for (int i = 0; i < partitionColumns.size(); i++) {
      StructField column = partitionColumns.field(i);
      Object value =
          PartitionValues.parse(
              column.type(), texts.get(column.physicalName()), ZoneId.systemDefault());
      partition.set(i, value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value);
    }
    return builder.withPartition(partition);
  }

  private Metrics metrics(FileStats file) {
    Map<Integer, Long> values = new HashMap<>();
    Map<Integer, Long> nulls = new HashMap<>();
    Map<Integer, ByteBuffer> lower = new HashMap<>();
    Map<Integer, ByteBuffer> upper = new HashMap<>();
    leaves.forEach(
        (path, leaf) -> {
          int id = leaf.fieldId().orElseThrow();
          Type type = spec.schema().findType(id);
          ColumnStats column = file.columns().get(path);
          if (column == null || !type.isPrimitiveType()) {
            return;
          }
          if (column.nullCount() >= 0 && file.tightBounds()) {
            values.put(id, file.numRecords());
            nulls.put(id, column.nullCount());
          }
          bound(type, column.min(), RoundingMode.FLOOR).ifPresent(bytes -> lower.put(id, bytes));
          bound(type, column.max(), RoundingMode.CEILING).ifPresent(bytes -> upper.put(id, bytes));
        });
    return new Metrics(file.numRecords(), null, values, nulls, null, lower, upper);
  }

  private static Optional<ByteBuffer> bound(
      Type type, @Nullable Object value, RoundingMode outwards) {
    if (value == null
        || Values.isNaN(value)
        || (value instanceof String text && !UTF_8.newEncoder().canEncode(text))) {
      return Optional.empty();
    }
    Object bound = value;
    if (value instanceof BigDecimal number && type instanceof Types.DecimalType decimal) {
      bound = number.setScale(decimal.scale(), outwards);
    } else if (value instanceof Float number && number == 0) {
      // Delta takes the two zeros as equal, and Iceberg orders them.
      bound = outwards == RoundingMode.FLOOR ? -0.0f : 0.0f;
    } else if (value instanceof Double number && number == 0) {
      bound = outwards == RoundingMode.FLOOR ? -0.0 : 0.0;
    } else if (value instanceof byte[] bytes) {
      bound = ByteBuffer.wrap(bytes);
    }
    return Optional.of(Conversions.toByteBuffer(type, bound));
  }
}
