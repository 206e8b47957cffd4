package dev.flinkdelta.rows.internal.index;

import dev.flinkdelta.format.internal.write.ScratchFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A growable array of longs, zero at first, in a memory-mapped temporary file. */
public final class MappedWords implements Closeable {
  private static final int CHUNK_BITS = 27;
  private static final long CHUNK_WORDS = 1L << CHUNK_BITS;

  private static final long LEAST_GROWTH = 1 << 10;

  /** 2 MB, because one write to a mapping may need room for a whole huge page. */
  private static final int CLAIM_WORDS = 1 << 18;

  /** Made on first use, so that a shortage of direct memory cannot break the class for good. */
  private static @Nullable ByteBuffer sharedZeros;

  private final Path directory;
  private final FileChannel file;
  private ByteBuffer[] chunks = {};
  private long size;

  /** How many words have their room on disk. The others have never been set. */
  private long claimed;

  public MappedWords(Path directory) throws IOException {
    this.directory = directory;
    this.file = ScratchFiles.open(directory, "index");
  }

  public long size() {
    return size;
  }

  public long get(long index) {
    if (index >= claimed) {
      return 0;
    }
    return chunks[(int) (index >>> CHUNK_BITS)].getLong((int) (index & (CHUNK_WORDS - 1)) << 3);
  }

  public void set(long index, long value) throws IOException {
    reserve(index);
    chunks[(int) (index >>> CHUNK_BITS)].putLong((int) (index & (CHUNK_WORDS - 1)) << 3, value);
  }

  /** Copies whole words out. They have been set, and do not cross a multiple of 2 MB. */
  public void read(long index, byte[] target, int offset, int length) {
    chunks[(int) (index >>> CHUNK_BITS)].get(
        (int) (index & (CHUNK_WORDS - 1)) << 3, target, offset, length);
  }

  /** Copies whole words in. They have been reserved, and do not cross a multiple of 2 MB. */
  public void write(long index, byte[] source, int offset, int length) {
    chunks[(int) (index >>> CHUNK_BITS)].put(
        (int) (index & (CHUNK_WORDS - 1)) << 3, source, offset, length);
  }

  /** Makes sure that the disk has room for all words up to this one. */
  public void reserve(long index) throws IOException {
    if (index >= claimed) {
      claim(Math.min(size, (index / CLAIM_WORDS + 1) * CLAIM_WORDS));
    }
  }

  /**
   * Reserves disk space before the mapping is written. In a sparse file, a full disk would show as
   * a crash at some later memory access.
   */
  private void claim(long words) throws IOException {
    ByteBuffer zeros = zeros();
    try {
      for (long at = claimed << 3; at < words << 3; ) {
        zeros.clear().limit((int) Math.min(zeros.capacity(), (words << 3) - at));
        at += file.write(zeros, at);
      }
    } catch (IOException e) {
      throw new IOException(
          "Cannot grow a temporary file in %s to %d bytes. Free some space there, or point 'io.tmp.dirs' at a larger disk."
              .formatted(directory, words << 3),
          e);
    }
    claimed = words;
  }

  /**
   * Returns a step's zeros. Written at once, they let Linux use one huge page. Small pages would
   * each cost a fault, and again whenever the kernel has written them back.
   */
  private static synchronized ByteBuffer zeros() {
    if (sharedZeros == null) {
      sharedZeros = ByteBuffer.allocateDirect(CLAIM_WORDS << 3);
    }
    return sharedZeros.duplicate();
  }

  /**
   * Grows to at least {@code words}, and at most {@code limit}. It takes few steps, to round sizes,
   * so that the file grows by whole huge pages.
   */
  public void growToHold(long words, long limit) throws IOException {
    long grown = size;
    while (grown < words) {
      grown += Math.min(Math.max(grown, LEAST_GROWTH), CHUNK_WORDS);
    }
    if (grown > size) {
      growTo(Math.min(grown, limit));
    }
  }

  void growTo(long words) throws IOException {
    chunks = Arrays.copyOf(chunks, (int) ((words + CHUNK_WORDS - 1) >>> CHUNK_BITS));
    // Full chunks keep their mappings, as each page of a new one costs a fault again.
    for (int i = (int) (size >>> CHUNK_BITS); i < chunks.length; i++) {
      long first = i * CHUNK_WORDS;
      long count = Math.min(CHUNK_WORDS, words - first);
      chunks[i] =
          file.map(FileChannel.MapMode.READ_WRITE, first << 3, count << 3)
              .order(ByteOrder.nativeOrder());
    }
    size = words;
  }

  @Override
  public void close() throws IOException {
    chunks = new ByteBuffer[0];
    // Java 17 unmaps only in a garbage collection; truncating gives disk and memory back now.
    // A cancelled task is interrupted, which would close the channel before that.
    boolean interrupted = Thread.interrupted();
    try (FileChannel closing = file) {
      if (closing.isOpen() && !System.getProperty("os.name", "").startsWith("Windows")) {
        closing.truncate(0);
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
