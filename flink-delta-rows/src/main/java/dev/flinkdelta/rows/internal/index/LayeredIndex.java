package dev.flinkdelta.rows.internal.index;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A {@link KeyIndex} whose cost on disk follows the changes.
 *
 * <p>Random keys would dirty every page of a large index, and the kernel would write it all back
 * again and again. So changes collect in a small index that hides the large one key by key, and
 * move there together, in hash order.
 */
public final class LayeredIndex implements Closeable {
  /** The location of a key that was removed from the small index's view. No row has it. */
  public static final long NOWHERE = 0;

  /** A smaller index takes changes directly. */
  public static final long LARGE_BYTES = 512 << 20;

  private static final int SETTLED_PER_RECENT = 8;

  private final long largeBytes;

  /** Moving changes scans the small index's slots, which stay many after most keys are deleted. */
  private final long leastToSettle;

  private final LongPredicate exists;
  private final KeyIndex settled;
  private final KeyIndex recent;
  private LongUnaryOperator current = LongUnaryOperator.identity();
  private boolean recentAwaitsRelocation;

  /** How many keys the recent changes add, less those that they remove. */
  private long growth;

  public LayeredIndex(Path directory, KeyEncoder encoder, LongPredicate exists, long largeBytes)
      throws IOException {
    this.largeBytes = largeBytes;
    this.leastToSettle = largeBytes / 512;
    this.exists = exists;
    this.settled = new KeyIndex(directory, encoder, exists);
    this.recent =
        new KeyIndex(directory, encoder, location -> location == NOWHERE || exists.test(location));
  }

  public long size() {
    return settled.size() + growth;
  }

  public long bytes() {
    return settled.bytes() + recent.bytes();
  }

  /** Returns the large index, to be loaded in bulk, or null if there are keys already. */
  public @Nullable KeyIndex ifEmpty() {
    return settled.size() == 0 && recent.size() == 0 ? settled : null;
  }

  public void reserve(long keys) throws IOException {
    settled.reserve(keys);
  }

  public void touch(long hash) {
    settled.touch(hash);
    recent.touch(hash);
  }

  public void touch(long[] hashes, int from, int to) {
    settled.touch(hashes, from, to);
    recent.touch(hashes, from, to);
  }

  /** Returns the index that lists a key's rows. */
  public KeyIndex holderOf(RowKey key) {
    return recent.size() > 0 && recent.first(key) != KeyIndex.NONE ? recent : settled;
  }

  public void add(RowKey key, long location) throws IOException {
    if (!isLayered()) {
      settled.add(key, location);
    } else if (!has(key)) {
      growth++;
      change(key, location);
    } else {
      if (holderOf(key) == settled) {
        settled.copyRows(key, recent);
      }
      recent.add(key, location);
      settleIfDue();
    }
  }

  public void put(RowKey key, long location) throws IOException {
    if (isLayered()) {
      growth += has(key) ? 0 : 1;
      change(key, location);
    } else {
      settled.put(key, location);
    }
  }

  public void remove(RowKey key) throws IOException {
    if (!isLayered()) {
      settled.remove(key);
    } else if (has(key)) {
      growth--;
      change(key, NOWHERE);
    }
  }

  /** Begins to replace each location by its current one. */
  void startRelocating(LongUnaryOperator toCurrent) {
    current = toCurrent;
    settled.startRelocating(current);
    recentAwaitsRelocation = true;
  }

  /**
   * Goes on with that, and tells whether it is done. Rows may be copied into the small index, so it
   * comes last.
   */
  boolean relocate(long steps) throws IOException {
    if (!settled.relocate(steps)) {
      return false;
    } else if (recentAwaitsRelocation) {
      recentAwaitsRelocation = false;
      recent.startRelocating(current);
    }
    return recent.relocate(steps);
  }

  private boolean isLayered() {
    return recent.size() > 0 || settled.bytes() >= largeBytes;
  }

  private boolean has(RowKey key) {
    long change = recent.size() > 0 ? recent.first(key) : KeyIndex.NONE;
    return change == KeyIndex.NONE
        ? settled.first(key) != KeyIndex.NONE
        : recent.location(change) != NOWHERE;
  }

  private void change(RowKey key, long location) throws IOException {
    recent.put(key, location);
    settleIfDue();
  }

  private void settleIfDue() throws IOException {
    if (recent.size() > Math.max(settled.size() / SETTLED_PER_RECENT, leastToSettle)) {
      recent.drain(settled, this::settle);
      growth = 0;
    }
  }

  private void settle(RowKey key, long location, boolean first) throws IOException {
    if (location == NOWHERE || !exists.test(location)) {
      if (first) {
        settled.remove(key);
      }
    } else if (first) {
      // Only the slots are in hash order. Writing over the records would dirty pages at random.
      settled.put(key, current.applyAsLong(location), false);
    } else {
      settled.add(key, current.applyAsLong(location));
    }
  }

  @Override
  public void close() throws IOException {
    try {
      settled.close();
    } finally {
      recent.close();
    }
  }
}
