package dev.flinkdelta.rows.internal.index;

import dev.flinkdelta.format.internal.write.ScratchFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * Fills an empty index from its first slot to its last, by way of a temporary file.
 *
 * <p>In the table's order, keys would land all over the mapped file. The kernel writes such pages
 * back while they are still being filled, and each then costs a page fault again.
 */
public final class KeyLoader implements Closeable {
  /** Their slots fit in a processor's cache. An index of fewer keys needs no loader. */
  public static final long KEYS_PER_BUCKET = 1 << 17;

  private static final int MAX_BUCKETS = 512;
  private static final int BLOCK_BYTES = 16 << 10;

  private record Block(long offset, int length) {}

  /** The keys of one range of hashes. */
  private record Bucket(List<Block> saved, DataOutputSerializer open) {}

  private final Path directory;
  private final KeyIndex index;
  private final FileChannel file;
  private final Bucket[] buckets;
  private long end;
  private long keys;

  KeyLoader(Path directory, KeyIndex index, long expectedKeys) throws IOException {
    index.startLoading();
    this.index = index;
    this.directory = directory;
    buckets = new Bucket[(int) Math.min(MAX_BUCKETS, 1 + expectedKeys / KEYS_PER_BUCKET)];
    Arrays.setAll(
        buckets, i -> new Bucket(new ArrayList<>(), new DataOutputSerializer(BLOCK_BYTES)));
    file = ScratchFiles.open(directory, "keys");
  }

  void add(RowKey key, long location) throws IOException {
    Bucket bucket = buckets[(int) (((key.hash >>> 32) * buckets.length) >>> 32)];
    bucket.open.writeLong(key.hash);
    bucket.open.writeLong(index.unlinked(key, location));
    keys++;
    if (bucket.open.length() >= BLOCK_BYTES) {
      save(bucket);
    }
  }

  void finish() throws IOException {
    // In hash order, the front of a smaller table would overflow long before it grew.
    index.reserveToLink(keys);
    ByteBuffer bytes = ByteBuffer.allocate(0);
    for (Bucket bucket : buckets) {
      for (Block block : bucket.saved) {
        bytes = bytes.capacity() < block.length ? ByteBuffer.allocate(2 * block.length) : bytes;
        ScratchFiles.read(file, block.offset, bytes.clear().limit(block.length));
        addAll(bytes.array(), block.length);
      }
      addAll(bucket.open.getSharedBuffer(), bucket.open.length());
    }
  }

  private void addAll(byte[] bytes, int length) throws IOException {
    RowKey spare = new RowKey();
    for (var in = new DataInputDeserializer(bytes, 0, length); in.available() > 0; ) {
      index.link(in.readLong(), in.readLong(), spare);
    }
  }

  private void save(Bucket bucket) throws IOException {
    bucket.saved.add(new Block(end, bucket.open.length()));
    try {
      ScratchFiles.write(file, end, bucket.open.wrapAsByteBuffer());
    } catch (IOException e) {
      throw new IOException("Cannot sort the table's keys in " + directory + " (" + e + ")", e);
    }
    end += bucket.open.length();
    bucket.open.clear();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
