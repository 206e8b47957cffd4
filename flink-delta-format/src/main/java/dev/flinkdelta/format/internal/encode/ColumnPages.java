package dev.flinkdelta.format.internal.encode;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.parquet.format.BoundaryOrder;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageEncodingStats;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/** The finished pages of one column of a row group, and what the footer says about them. */
final class ColumnPages {
  private static final byte[] NOTHING = {};
  private static final int BYTES_PER_SUMMARY = 128;

  private final PhysicalType type;
  private final Codec codec;
  private final List<byte[]> pages = new ArrayList<>();
  private final List<Summary> summaries = new ArrayList<>();
  private final Map<Encoding, Integer> encodings = new EnumMap<>(Encoding.class);
  private byte[] dictionary = NOTHING;
  private byte[] bloomFilter = NOTHING;
  private long size;
  private long uncompressedSize;
  private long rows;
  private long entries;
  private long nulls;
  private @Nullable ValueRange range;
  private boolean isIndexable = true;

  private record Summary(long firstRow, long nulls, @Nullable ValueRange range) {}

  ColumnPages(PhysicalType type, Codec codec) {
    this.type = type;
    this.codec = codec;
  }

  void addData(
      PageHeader header, byte[] page, int pageRows, int pageNulls, @Nullable ValueRange exact) {
    ValueRange indexed = exact == null ? null : exact.forFooter(type);
    isIndexable &= exact == null || indexed != null;
    pages.add(page);
    summaries.add(new Summary(rows, pageNulls, indexed));
    encodings.merge(header.getData_page_header().getEncoding(), 1, Integer::sum);
    count(header, page);
    rows += pageRows;
    entries += header.getData_page_header().getNum_values();
    nulls += pageNulls;
    range = ValueRange.union(range, exact, type);
  }

  void setDictionary(PageHeader header, byte[] page) {
    dictionary = page;
    count(header, page);
  }

  void setBloomFilter(byte[] filter) {
    bloomFilter = filter;
  }

  /** Returns the filter with its header, or no bytes. It is stored after the row group. */
  byte[] bloomFilter() {
    return bloomFilter;
  }

  private void count(PageHeader header, byte[] page) {
    size += page.length;
    uncompressedSize +=
        page.length - header.getCompressed_page_size() + header.getUncompressed_page_size();
  }

  long size() {
    return size;
  }

  long memory() {
    return size + (long) BYTES_PER_SUMMARY * summaries.size();
  }

  /** Returns the exact range, or null if there are no values. */
  @Nullable ValueRange range() {
    return range;
  }

  void writeTo(OutputStream out) throws IOException {
    out.write(dictionary);
    for (byte[] page : pages) {
      out.write(page);
    }
  }

  /** Describes the pages as written at a position of the file. */
  ColumnChunk describe(List<String> path, long position) {
    Set<Encoding> used = EnumSet.of(Encoding.RLE);
    used.addAll(encodings.keySet());
    ColumnMetaData metadata =
        new ColumnMetaData(
            type.id(),
            List.copyOf(used),
            path,
            codec.id,
            entries,
            uncompressedSize,
            size,
            position + dictionary.length);
    if (dictionary.length > 0) {
      metadata.setDictionary_page_offset(position);
      metadata.addToEncoding_stats(
          new PageEncodingStats(PageType.DICTIONARY_PAGE, Encoding.PLAIN_DICTIONARY, 1));
    }
    encodings.forEach(
        (encoding, count) ->
            metadata.addToEncoding_stats(
                new PageEncodingStats(PageType.DATA_PAGE, encoding, count)));
    return new ColumnChunk(0).setMeta_data(metadata.setStatistics(statistics()));
  }

  private Statistics statistics() {
    Statistics statistics = new Statistics().setNull_count(nulls);
    ValueRange exact = range;
    ValueRange bounds = exact == null ? null : exact.forFooter(type);
    if (exact != null && bounds != null) {
      statistics
          .setMin_value(bounds.min)
          .setMax_value(bounds.max)
          .setIs_min_value_exact(bounds.min.length == exact.min.length)
          .setIs_max_value_exact(bounds.max.length == exact.max.length);
    }
    return statistics;
  }

  OffsetIndex offsetIndex(long position) {
    List<PageLocation> locations = new ArrayList<>();
    long at = position + dictionary.length;
    for (int i = 0; i < pages.size(); i++) {
      locations.add(new PageLocation(at, pages.get(i).length, summaries.get(i).firstRow));
      at += pages.get(i).length;
    }
    return new OffsetIndex(locations);
  }

  /** Returns each page's bounds, or null if some page has none that readers could trust. */
  @Nullable ColumnIndex columnIndex() {
    if (!isIndexable) {
      return null;
    }
    ColumnIndex index = new ColumnIndex();
    boolean ascending = true;
    boolean descending = true;
    ValueRange previous = null;
    for (Summary page : summaries) {
      ValueRange bounds = page.range;
      index.addToNull_pages(bounds == null);
      index.addToNull_counts(page.nulls);
      index.addToMin_values(ByteBuffer.wrap(bounds == null ? NOTHING : bounds.min));
      index.addToMax_values(ByteBuffer.wrap(bounds == null ? NOTHING : bounds.max));
      if (bounds != null) {
        if (previous != null) {
          int mins = type.compare(previous.min, bounds.min);
          int maxes = type.compare(previous.max, bounds.max);
          ascending &= mins <= 0 && maxes <= 0;
          descending &= mins >= 0 && maxes >= 0;
        }
        previous = bounds;
      }
    }
    return index.setBoundary_order(
        ascending
            ? BoundaryOrder.ASCENDING
            : descending ? BoundaryOrder.DESCENDING : BoundaryOrder.UNORDERED);
  }
}
