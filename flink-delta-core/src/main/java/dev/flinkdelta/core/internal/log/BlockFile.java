package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.internal.storage.BackgroundCall;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.ReadableFile;
import java.io.EOFException;
import java.io.IOException;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A remote log file that is fetched in large blocks, some of them before they are read. */
final class BlockFile implements ReadableFile {
  private final ReadableFile file;
  private final int blockSize;
  private final int ahead;
  private final long lastBlock;
  private final NavigableMap<Long, BackgroundCall<byte[]>> blocks = new TreeMap<>();

  /** Takes over a file, and asks for its first block and for the last, where Parquet begins. */
  BlockFile(ReadableFile file, int blockSize, int ahead) {
    this.file = file;
    this.blockSize = blockSize;
    this.ahead = ahead;
    this.lastBlock = (file.size() - 1) / blockSize;
    fetch(0);
    fetch(lastBlock);
  }

  @Override
  public Location location() {
    return file.location();
  }

  @Override
  public long size() {
    return file.size();
  }

  @Override
  public synchronized void readFully(long position, byte[] target, int offset, int length)
      throws IOException {
    if (position < 0 || position + length > size()) {
      throw new EOFException(location() + " ends at byte " + size());
    }
    for (int done = 0; done < length; ) {
      long block = (position + done) / blockSize;
      for (long next = block; next <= Math.min(lastBlock, block + ahead); next++) {
        fetch(next);
      }
      // A read of the footer is followed by one of the first block.
      if (block < lastBlock - 1) {
        blocks.headMap(block).clear();
      }
      byte[] bytes = fetch(block).await();
      int start = (int) ((position + done) % blockSize);
      int count = Math.min(length - done, bytes.length - start);
      System.arraycopy(bytes, start, target, offset + done, count);
      done += count;
    }
  }

  private BackgroundCall<byte[]> fetch(long block) {
    long start = block * blockSize;
    int length = (int) Math.min(blockSize, size() - start);
    return blocks.computeIfAbsent(
        block, absent -> BackgroundCall.start(() -> file.read(start, length)));
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
