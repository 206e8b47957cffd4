package dev.flinkdelta.format.internal.encode;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.column.values.bloomfilter.HashFunction;
import org.apache.parquet.column.values.bloomfilter.XxHash;
import org.apache.parquet.format.BloomFilterAlgorithm;
import org.apache.parquet.format.BloomFilterCompression;
import org.apache.parquet.format.BloomFilterHash;
import org.apache.parquet.format.BloomFilterHeader;
import org.apache.parquet.format.SplitBlockAlgorithm;
import org.apache.parquet.format.Uncompressed;
import org.apache.parquet.format.Util;

/** Gathers the hashes of a column chunk's values, since their number decides the filter's size. */
final class BloomFilterBuilder {
  private static final double FALSE_POSITIVES = 0.01;
  private static final HashFunction HASH = new XxHash();

  private long[] hashes = {};
  private int count;

  /** Adds a value as Parquet's plain encoding has it, without a length. */
  private void add(byte[] data, int start, int length) {
    if (count == hashes.length) {
      hashes = Arrays.copyOf(hashes, Math.max(64, 2 * count));
    }
    hashes[count++] = HASH.hashByteBuffer(ByteBuffer.wrap(data, start, length));
  }

  /** Adds plain-encoded values of a width, or for 0, values that each follow their length. */
  void addPlain(ByteSink values, int width) {
    int at = 0;
    while (at < values.size) {
      int length = width == 0 ? Bytes.getInt(values.data, at) : width;
      at += width == 0 ? 4 : 0;
      add(values.data, at, length);
      at += length;
    }
  }

  long memory() {
    return 8L * hashes.length;
  }

  /** Returns the filter after its header. */
  byte[] build() throws IOException {
    BlockSplitBloomFilter filter =
        new BlockSplitBloomFilter(
            BlockSplitBloomFilter.optimalNumOfBits(Math.max(1, count), FALSE_POSITIVES) / 8);
    for (int i = 0; i < count; i++) {
      filter.insertHash(hashes[i]);
    }
    ByteSink out = new ByteSink();
    Util.writeBloomFilterHeader(
        new BloomFilterHeader(
            filter.getBitsetSize(),
            BloomFilterAlgorithm.BLOCK(new SplitBlockAlgorithm()),
            BloomFilterHash.XXHASH(new org.apache.parquet.format.XxHash()),
            BloomFilterCompression.UNCOMPRESSED(new Uncompressed())),
        out);
    filter.writeTo(out);
    return out.toArray();
  }
}
