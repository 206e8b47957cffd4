package dev.flinkdelta.format.internal.write;

import dev.flinkdelta.format.internal.encode.RowBuffer;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** Batches on local disk, each named by one long. Their space is reused once they are read back. */
final class SpillFile {
  private static final int LENGTH_BITS = 29;
  private static final int UNIT = 1024;

  private final Path directory;
  private final Map<Integer, Deque<Long>> freeBySize = new HashMap<>();
  private volatile @Nullable FileChannel channel;
  private long end;
  private long usedBytes;

  SpillFile(Path directory) {
    this.directory = directory;
  }

  synchronized long usedBytes() {
    return usedBytes;
  }

  /** Saves a batch, and returns its name. */
  synchronized long write(RowBuffer batch) throws IOException {
    int size = slotSize(batch.size());
    Deque<Long> free = freeBySize.get(size);
    long offset = free == null || free.isEmpty() ? end : free.pop();
    end = Math.max(end, offset + size);
    usedBytes += size;
    try {
      ScratchFiles.write(open(), offset, batch.content());
    } catch (IOException e) {
      throw new IOException("rows could not be spilled to " + directory + " (" + e + ")", e);
    }
    return ((offset / UNIT) << LENGTH_BITS) | batch.size();
  }

  /** Reads a batch back, which can be done once. Several threads may read at a time. */
  RowBuffer read(long name, BatchPool pool) throws IOException {
    int length = (int) (name & ((1 << LENGTH_BITS) - 1));
    long offset = (name >>> LENGTH_BITS) * UNIT;
    RowBuffer batch = pool.take(RowBuffer.capacityFor(length));
    ScratchFiles.read(Objects.requireNonNull(channel), offset, batch.restore(length));
    synchronized (this) {
      freeBySize.computeIfAbsent(slotSize(length), size -> new ArrayDeque<>()).push(offset);
      usedBytes -= slotSize(length);
    }
    return batch;
  }

  synchronized void delete() {
    IOUtils.closeQuietly(channel);
  }

  private FileChannel open() throws IOException {
    FileChannel file = channel;
    if (file == null) {
      file = ScratchFiles.open(directory, "spill");
      channel = file;
    }
    return file;
  }

  private static int slotSize(int length) {
    return Math.max(UNIT, BatchPool.roundUp(length));
  }
}
