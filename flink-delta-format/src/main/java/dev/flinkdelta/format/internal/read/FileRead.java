package dev.flinkdelta.format.internal.read;

import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.core.internal.types.PartitionValues;
import dev.flinkdelta.core.internal.types.StructField;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Says which rows of one file to read. The bitmaps must not change while it is open. */
public final class FileRead {
  final ReadPlan plan;
  final Storage storage;
  final Location location;
  final Map<String, @Nullable Object> constants = new HashMap<>();
  ReadCounters counters = new ReadCounters();

  final long size;
  private Map<String, @Nullable String> partitionValues = Map.of();
  private Supplier<RoaringBitmap> without = RoaringBitmap::new;
  private @Nullable RoaringBitmap only;
  private long start;
  private long end = Long.MAX_VALUE;
  private long firstPosition;

  FileRead(ReadPlan plan, Storage storage, Location location, long size) {
    this.plan = plan;
    this.storage = storage;
    this.location = location;
    this.size = size;
  }

  /** Sets the partition values, as the log has them. */
  public FileRead partitionValues(Map<String, @Nullable String> values) {
    partitionValues = values;
    return this;
  }

  /** Leaves out the rows at these positions. */
  public FileRead without(RoaringBitmap positions) {
    return without(() -> positions);
  }

  /** Leaves out positions that are still being fetched. They are asked for after the footer. */
  public FileRead without(Supplier<RoaringBitmap> positions) {
    without = positions;
    return this;
  }

  /** Reads only the rows at these positions, and no page that has none of them. */
  public FileRead only(RoaringBitmap positions) {
    only = positions;
    return this;
  }

  /** Reads only the row groups whose middle is in a range of bytes, which excludes its end. */
  public FileRead range(long startByte, long endByte) {
    start = startByte;
    // The last range takes the rest, so that a wrong size in the log cannot lose rows.
    end = endByte >= size ? Long.MAX_VALUE : endByte;
    return this;
  }

  /** Leaves out the rows before a position. */
  public FileRead resumeAt(long position) {
    firstPosition = position;
    return this;
  }

  /** Sets the value of a {@link ReadColumn#constant}, in Flink's internal form. */
  public FileRead constant(String name, @Nullable Object value) {
    constants.put(name, value);
    return this;
  }

  public FileRead counters(ReadCounters sum) {
    counters = sum;
    return this;
  }

  public DataFileReader open() throws IOException {
    return DataFileReader.open(this);
  }

  boolean coversByte(long offset) {
    return start <= offset && offset < end;
  }

  RoaringBitmap leftOut() {
    return without.get();
  }

  /** Returns the positions that are asked for among those of one row group, deleted ones too. */
  RoaringBitmap positions(long from, long to) {
    RoaringBitmap positions = new RoaringBitmap();
    positions.add(Math.min(Math.max(from, firstPosition), to), to);
    if (only != null) {
      positions.and(only);
    }

    return positions;
  }

  boolean isPartition(StructField column) {
    return plan.table().isPartitionColumn(column.name());
  }

  @Nullable Object partitionValue(StructField column) {
    String name = column.physicalName();
    String key =
        partitionValues.containsKey(name)
            ? name
            : partitionValues.keySet().stream()
                .filter(name::equalsIgnoreCase)
                .findFirst()
                .orElse(name);
    return PartitionValues.parse(column.type(), partitionValues.get(key), plan.zone());
  }
}
