package dev.flinkdelta.format.internal.decode;

import dev.flinkdelta.core.internal.storage.BackgroundCall;
import dev.flinkdelta.core.internal.storage.ReadableFile;
import dev.flinkdelta.format.internal.decode.FetchPlan.Fetch;
import dev.flinkdelta.format.internal.decode.FileBytes.Range;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes the requests of a {@link FetchPlan} side by side and ahead of the reader, and keeps each
 * answer until its columns have read it. One thread drives it.
 *
 * <p>Bytes that no reader waits for are fetched only while the file holds at most two stripes'
 * worth. Those of a later stripe also wait while all files of the process hold an eighth of the
 * heap.
 */
final class ReadAhead {
  private static final long FILE_BYTES = 2 * FetchPlan.STRIPE_BYTES;
  private static final int FILE_REQUESTS = 32;
  private static final long PROCESS_BYTES = Runtime.getRuntime().maxMemory() / 8;
  private static final AtomicLong HELD_BY_PROCESS = new AtomicLong();

  private static final class Block {
    final Fetch fetch;
    final List<Range> unread;
    @Nullable BackgroundCall<byte[]> call;

    Block(Fetch fetch) {
      this.fetch = fetch;
      this.unread = new ArrayList<>(fetch.parts());
    }
  }

  private final ReadableFile file;
  private final LongConsumer bytesRead;
  private final NavigableMap<Long, Block> byOffset = new TreeMap<>();
  private final Set<Block> unstarted = new LinkedHashSet<>();
  private long held;
  private int started;

  /** None at first, so that a file that is opened before its turn keeps to both limits. */
  private int stripe = -1;

  /** Whether a row has passed the filter, so that the other columns are worth fetching. */
  private boolean wantsOptional;

  ReadAhead(ReadableFile file, LongConsumer bytesRead) {
    this.file = file;
    this.bytesRead = bytesRead;
  }

  void start(List<Fetch> fetches) {
    for (Fetch fetch : fetches) {
      Block block = new Block(fetch);
      if (byOffset.putIfAbsent(fetch.range().start(), block) == null) {
        unstarted.add(block);
      }
    }
    fill();
  }

  /** Copies up to {@code length} bytes and returns how many, or 0 if no request has the first. */
  int read(long position, byte[] target, int offset, int length) throws IOException {
    Map.Entry<Long, Block> found = byOffset.floorEntry(position);
    if (found == null || found.getValue().fetch.range().end() <= position) {
      return 0;
    }
    Block block = found.getValue();
    if (block.call == null) {
      stripe = Math.max(stripe, block.fetch.stripe());
      wantsOptional |= block.fetch.optional();
      unstarted.remove(block);
      request(block);
      fill();
    }
    byte[] bytes = Objects.requireNonNull(block.call).await();
    int from = (int) (position - block.fetch.range().start());
    int count = Math.min(length, bytes.length - from);
    System.arraycopy(bytes, from, target, offset, count);
    return count;
  }

  /**
   * Notes that one column's reader has moved over a range, and frees what nobody needs any more.
   */
  void passed(Range range) {
    Long first = byOffset.floorKey(range.start());
    List<Block> blocks =
        List.copyOf(byOffset.subMap(first == null ? range.start() : first, range.end()).values());
    for (Block block : blocks) {
      block.unread.stream()
          .filter(part -> range.start() < part.end() && part.end() <= range.end())
          .distinct()
          .toList()
          .forEach(block.unread::remove);
    }
    List<Block> done = blocks.stream().filter(block -> block.unread.isEmpty()).toList();
    if (!done.isEmpty()) {
      done.forEach(this::drop);
      fill();
    }
  }

  void close() {
    List.copyOf(byOffset.values()).forEach(this::drop);
  }

  private void fill() {
    for (Iterator<Block> each = unstarted.iterator(); each.hasNext(); ) {
      Block block = each.next();
      // The readers may have jumped over an earlier stripe.
      if (block.fetch.stripe() >= stripe && (wantsOptional || !block.fetch.optional())) {
        if (!hasRoomFor(block.fetch)) {
          return;
        }
        each.remove();
        request(block);
      }
    }
  }

  private boolean hasRoomFor(Fetch fetch) {
    long bytes = fetch.range().length();
    return held + bytes <= FILE_BYTES
        && (fetch.stripe() == stripe
            || (started < FILE_REQUESTS && HELD_BY_PROCESS.get() + bytes <= PROCESS_BYTES));
  }

  private void request(Block block) {
    Range range = block.fetch.range();
    account(range.length(), 1);
    bytesRead.accept(range.length());
    block.call = BackgroundCall.start(() -> file.read(range.start(), (int) range.length()));
  }

  private void drop(Block block) {
    byOffset.remove(block.fetch.range().start());
    if (!unstarted.remove(block)) {
      account(-block.fetch.range().length(), -1);
    }
  }

  private void account(long bytes, int requests) {
    held += bytes;
    started += requests;
    HELD_BY_PROCESS.addAndGet(bytes);
  }
}
