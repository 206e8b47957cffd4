package dev.flinkdelta.rows.internal.store;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.format.internal.process.ProcessConfiguration;
import dev.flinkdelta.rows.internal.index.MappedWords;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.configuration.ReadableConfig;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Pages of a temporary file, within one task's budget of disk. All row stores of the task share it,
 * and one thread drives it. The file is made on first use.
 *
 * <p>A disk that fills up only lowers the budget to what the pool has by then.
 */
public final class PagePool implements Closeable {
  static final int PAGE_BITS = 9;
  static final int PAGE_WORDS = 1 << PAGE_BITS;
  static final int NO_PAGE = -1;

  private static final Logger LOG = LoggerFactory.getLogger(PagePool.class);
  private static final long PAGE_BYTES = (long) PAGE_WORDS * Long.BYTES;

  private final Path directory;

  /** The holders of pages, oldest first. */
  private final Set<StoredRows> holders = new LinkedHashSet<>();

  private @Nullable MappedWords words;
  private int limit;
  private int made;
  private final AtomicInteger used = new AtomicInteger();

  private final RoaringBitmap free = new RoaringBitmap();

  public PagePool(Path directory, long budgetBytes) {
    this.directory = directory;
    this.limit = (int) Math.min(Integer.MAX_VALUE, budgetBytes / PAGE_BYTES);
  }

  /** Returns a pool with the budget of a job's options, in Flink's temporary directory. */
  public static PagePool of(ReadableConfig options) {
    return new PagePool(
        ProcessConfiguration.temporaryDirectory(),
        options.get(DeltaOptions.ROW_STORE_SIZE).getBytes());
  }

  /** Returns the bytes in use. Any thread may ask. */
  public long bytes() {
    return used.get() * PAGE_BYTES;
  }

  boolean isFull() {
    return used.get() >= limit;
  }

  boolean isMostlyFree() {
    return used.get() < limit / 2;
  }

  MappedWords words() {
    return requireNonNull(words);
  }

  /**
   * Returns a page with any content, or {@link #NO_PAGE}.
   *
   * @param displace whether the oldest other holder must give up its rows if there is no room
   */
  int take(StoredRows holder, boolean displace) throws IOException {
    int page = takeFree();
    if (page == NO_PAGE && displace) {
      StoredRows oldest =
          holders.stream().filter(other -> other != holder).findFirst().orElse(null);
      if (oldest != null) {
        oldest.clear();
        page = takeFree();
      }
    }
    if (page != NO_PAGE) {
      holders.add(holder);
      used.incrementAndGet();
    }
    return page;
  }

  private int takeFree() {
    if (free.isEmpty()) {
      return made < limit ? make() : NO_PAGE;
    }
    int page = free.first();
    free.remove(page);
    return page;
  }

  private int make() {
    long end = (made + 1L) << PAGE_BITS;
    try {
      if (words == null) {
        words = new MappedWords(directory);
      }
      words.growToHold(end, (long) limit << PAGE_BITS);
      words.reserve(end - 1);
      return made++;
    } catch (IOException e) {
      LOG.warn(
          "The row store stays at {} bytes, and other rows are read from the table, which is slower.",
          bytes(),
          e);
      limit = made;
      return NO_PAGE;
    }
  }

  void giveBack(StoredRows holder, int[] pages, int count) {
    holders.remove(holder);
    free.addN(pages, 0, count);
    used.addAndGet(-count);
  }

  @Override
  public void close() throws IOException {
    MappedWords closing = words;
    words = null;
    free.clear();
    limit = 0;
    if (closing != null) {
      closing.close();
    }
  }
}
