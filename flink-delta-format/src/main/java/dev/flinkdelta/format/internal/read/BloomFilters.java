package dev.flinkdelta.format.internal.read;

import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.stats.BloomFilterColumns;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.format.internal.decode.ParquetField;
import dev.flinkdelta.format.internal.decode.ParquetFile;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Type;
import org.apache.parquet.io.api.Binary;

/** Asks the Bloom filters of one row group, whoever wrote them, for the values of = and IN. */
final class BloomFilters {
  private final ParquetFile file;
  private final RowGroup group;
  private final Map<ParquetField, Optional<BloomFilter>> loaded = new HashMap<>();

  BloomFilters(ParquetFile file, RowGroup group) {
    this.file = file;
    this.group = group;
  }

  /** Returns false only if no row of the group can pass the test. */
  boolean mightMatch(Predicate.Leaf test, ParquetField column, DataType type) throws IOException {
    List<Object> values =
        test instanceof Predicate.In in
            ? in.values()
            : test instanceof Predicate.Compare compare && compare.op() == Predicate.Op.EQ
                ? List.of(compare.value())
                : List.of();
    if (values.isEmpty()
        || !BloomFilterColumns.suits(type)
        || StoredType.of(column).kind() != StoredType.Kind.PLAIN) {
      return true;
    }
    Optional<BloomFilter> filter = loaded.get(column);
    if (filter == null) {
      filter =
          Optional.ofNullable(file.bloomFilter(ParquetFile.chunk(group, column)))
              .map(BlockSplitBloomFilter::new);
      loaded.put(column, filter);
    }
    return filter
        .map(
            bits ->
                values.stream().anyMatch(value -> mightHold(bits, value, column.physicalType())))
        .orElse(true);
  }

  /** Hashes a value as the file stores it, which for a widened column is not as the table does. */
  private static boolean mightHold(BloomFilter filter, Object value, Type stored) {
    if (value instanceof Number number && (stored == Type.INT32 || stored == Type.INT64)) {
      return filter.findHash(
          stored == Type.INT32 ? filter.hash(number.intValue()) : filter.hash(number.longValue()));
    } else if (stored != Type.BYTE_ARRAY) {
      return true;
    }
    return filter.findHash(
        filter.hash(
            value instanceof String text
                ? Binary.fromString(text)
                : Binary.fromConstantByteArray((byte[]) value)));
  }
}
