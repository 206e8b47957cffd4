package dev.flinkdelta.format.internal.decode;

import static dev.flinkdelta.format.internal.decode.MalformedFileException.check;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.ReadableFile;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.format.internal.decode.FileBytes.Range;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.apache.flink.util.IOUtils;
import org.apache.parquet.format.BloomFilterHeader;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/** An open file's footer and indexes, as the format defines them. */
public final class ParquetFile implements Closeable {
  private static final int TRAILER = 8;
  private static final int BLOOM_HEADER = 64;
  private static final int BLOOM_BLOCK = 32;

  private final FileBytes bytes;
  private final FileMetaData footer;
  private final ParquetField schema;
  private final long rowCount;
  private final Map<String, String> properties = new HashMap<>();
  private boolean indexesHeld;

  /** Reads the footer of a file whose size the log gives. A wrong size only costs requests. */
  public static ParquetFile open(
      Storage storage, Location location, long size, LongConsumer bytesRead) throws IOException {
    try {
      return open(storage.open(location, size), bytesRead);
    } catch (MalformedFileException | EOFException e) {
      ReadableFile actual = storage.open(location);
      if (actual.size() == size) {
        IOUtils.closeQuietly(actual);
        throw e;
      }
      return open(actual, bytesRead);
    }
  }

  private static ParquetFile open(ReadableFile file, LongConsumer bytesRead) throws IOException {
    try {
      return new ParquetFile(file, bytesRead);
    } catch (IOException | RuntimeException e) {
      IOUtils.closeQuietly(file);
      throw e;
    }
  }

  public ParquetFile(ReadableFile file, LongConsumer bytesRead) throws IOException {
    bytes = new FileBytes(file, bytesRead);
    check(bytes.size() >= TRAILER + 4, "it is too short to be a Parquet file");
    byte[] trailer = bytes.read(bytes.size() - TRAILER, TRAILER);
    String magic = new String(trailer, 4, 4, ISO_8859_1);
    refuseIfEncrypted(magic.equals("PARE"));
    check(magic.equals("PAR1"), "it is cut short, or is not a Parquet file");
    int length = PageBytes.intAt(trailer, 0);
    footer = parse(bytes.size() - TRAILER - length, length, Util::readFileMetaData);
    refuseIfEncrypted(footer.isSetEncryption_algorithm());
    schema = ParquetField.root(footer.getSchema());
    rowCount = rowGroups().stream().mapToLong(RowGroup::getNum_rows).sum();
    // Some writers leave the file's own count at 0. Any other difference means damage.
    check(
        rowGroups().stream().allMatch(group -> group.getNum_rows() >= 0)
            && (footer.getNum_rows() == rowCount || footer.getNum_rows() == 0),
        "its row groups do not add up to its row count");
    if (footer.isSetKey_value_metadata()) {
      for (KeyValue entry : footer.getKey_value_metadata()) {
        properties.put(entry.getKey(), entry.isSetValue() ? entry.getValue() : "");
      }
    }
  }

  private static void refuseIfEncrypted(boolean encrypted) {
    if (encrypted) {
      throw new UnreadableFileException("it is encrypted. Rewrite it without Parquet encryption.");
    }
  }

  public ParquetField schema() {
    return schema;
  }

  public long rowCount() {
    return rowCount;
  }

  public List<RowGroup> rowGroups() {
    return footer.getRow_groups();
  }

  /** Returns the footer's key-value entries. */
  public Map<String, String> properties() {
    return properties;
  }

  /** Returns the offset that decides which byte range of the file a row group belongs to. */
  public long midpoint(RowGroup group) {
    long start = group.getColumns().stream().mapToLong(c -> range(c).start()).min().orElse(0);
    long end = group.getColumns().stream().mapToLong(c -> range(c).end()).max().orElse(0);
    return Math.max(0, start + (end - start) / 2);
  }

  public static ColumnChunk chunk(RowGroup group, ParquetField column) {
    return group.getColumns().get(column.firstLeaf());
  }

  /** Tells whether the footer declares that a column's bounds are in the order of its type. */
  public boolean hasOrderedBounds(ParquetField column) {
    if (!footer.isSetColumn_orders()) {
      return false;
    }
    ColumnOrder order = footer.getColumn_orders().get(column.firstLeaf());
    return order.isSetTYPE_ORDER() || order.isSetIEEE_754_TOTAL_ORDER();
  }

  public @Nullable ColumnIndex columnIndex(ColumnChunk chunk) throws IOException {
    return chunk.getColumn_index_length() <= 0
        ? null
        : parseIndex(
            chunk.getColumn_index_offset(), chunk.getColumn_index_length(), Util::readColumnIndex);
  }

  /** Returns the bits of a chunk's Bloom filter, or null if it has none of the standard kind. */
  public byte @Nullable [] bloomFilter(ColumnChunk chunk) throws IOException {
    ColumnMetaData meta = chunk.getMeta_data();
    if (!meta.isSetBloom_filter_offset()) {
      return null;
    }
    long start = meta.getBloom_filter_offset();
    // Older writers do not give the length, so it takes a second read to get the bits.
    int known =
        meta.isSetBloom_filter_length()
            ? meta.getBloom_filter_length()
            : (int) Math.min(BLOOM_HEADER, bytes.size() - start);
    byte[] first = bytes.read(start, known);
    ByteArrayInputStream in = new ByteArrayInputStream(first);
    BloomFilterHeader header = parse(in, Util::readBloomFilterHeader);
    if (!header.getAlgorithm().isSetBLOCK()
        || !header.getHash().isSetXXHASH()
        || !header.getCompression().isSetUNCOMPRESSED()) {
      return null;
    }
    int length = header.getNumBytes();
    check(length > 0 && length % BLOOM_BLOCK == 0, "a Bloom filter is not made of whole blocks");
    return in.available() >= length
        ? in.readNBytes(length)
        : bytes.read(start + known - in.available(), length);
  }

  /** Returns a chunk's data pages, or none if the file has no index of them. */
  public List<PageLocation> pages(ColumnChunk chunk) throws IOException {
    if (chunk.getOffset_index_length() <= 0) {
      return List.of();
    }
    return parseIndex(
            chunk.getOffset_index_offset(), chunk.getOffset_index_length(), Util::readOffsetIndex)
        .getPage_locations();
  }

  /**
   * Starts to fetch what some readers will need of a remote file. Call it at most once.
   *
   * @param optional the columns that are decoded only if some row passes the filter
   */
  public void fetchAhead(
      List<RowGroupRead> groups, Collection<LeafReader> readers, Predicate<LeafReader> optional)
      throws IOException {
    if (!bytes.isRemote() || bytes.tailStart() == 0) {
      return;
    }
    FetchPlan plan = new FetchPlan(bytes.tailStart());
    for (RowGroupRead group : groups) {
      List<FetchPlan.Column> columns = new ArrayList<>();
      for (LeafReader leaf : readers) {
        columns.add(new FetchPlan.Column(group.ranges(this, leaf.column()), optional.test(leaf)));
      }
      plan.addRowGroup(columns);
    }
    bytes.fetchAhead(plan);
  }

  /** Moves readers of this file's columns to a row group. */
  public void open(RowGroup group, Collection<LeafReader> readers) {
    readers.forEach(leaf -> leaf.open(group));
  }

  @Override
  public void close() throws IOException {
    bytes.close();
  }

  FileBytes bytes() {
    return bytes;
  }

  static Range range(ColumnChunk chunk) {
    ColumnMetaData meta = chunk.getMeta_data();
    long dictionary = meta.getDictionary_page_offset();
    long data = meta.getData_page_offset();
    long start = dictionary > 0 && dictionary < data ? dictionary : data;
    return new Range(start, start + meta.getTotal_compressed_size());
  }

  private <T> T parseIndex(long position, int length, Parser<T> parser) throws IOException {
    if (bytes.isRemote() && position < bytes.tailStart() && !indexesHeld) {
      indexesHeld = true;
      // The indexes lie together before the footer, and each would otherwise be a request.
      bytes.holdFrom(
          rowGroups().stream()
              .flatMap(group -> group.getColumns().stream())
              .flatMapToLong(
                  c -> LongStream.of(c.getColumn_index_offset(), c.getOffset_index_offset()))
              .filter(offset -> offset > 0)
              .min()
              .orElse(position));
    }
    return parse(position, length, parser);
  }

  private <T> T parse(long position, int length, Parser<T> parser) throws IOException {
    return parse(new ByteArrayInputStream(bytes.read(position, length)), parser);
  }

  private static <T> T parse(InputStream in, Parser<T> parser) {
    try {
      return parser.parse(in);
    } catch (IOException e) {
      throw new MalformedFileException("its footer or page index cannot be parsed", e);
    }
  }

  private interface Parser<T> {
    T parse(InputStream in) throws IOException;
  }
}
