package dev.flinkdelta.format.internal.write;

import dev.flinkdelta.core.DeltaException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Bytes of heap that are split evenly among all that hold rows for one task: its file writers, and
 * the buffer in which upserts are folded. One thread must drive all of them.
 *
 * <p>All budgets of a JVM together also stay within a third of its heap, so that the default is
 * safe for any number of slots. A budget that would get less than a megabyte is refused.
 */
public final class MemoryBudget {
  private static final long MIN_SHARE = 256 << 10;
  private static final long MIN_BUDGET = 1 << 20;
  private static final int CORES = Runtime.getRuntime().availableProcessors();
  private static final Heap JVM = new Heap(Runtime.getRuntime().maxMemory());

  /** Something that holds rows. */
  public interface Member {
    /** Gives up memory after the share has shrunk. */
    void fitBudget();
  }

  /** A heap, and how many budgets are in use in it. */
  record Heap(long bytes, AtomicInteger budgets) {
    Heap(long bytes) {
      this(bytes, new AtomicInteger());
    }

    long perBudget() {
      return bytes / 3 / Math.max(1, budgets.get());
    }

    void admit() {
      long limit = bytes / 3 / MIN_BUDGET;
      if (budgets.incrementAndGet() > limit) {
        budgets.decrementAndGet();
        throw new DeltaException(
            "a heap of %d MB has room for %d writers, and this is one more. Give the TaskManager 3 MB of heap for each writer, or lower its slots or 'sink.parallelism'."
                .formatted(bytes >> 20, limit));
      }
    }
  }

  private final long bytes;
  private final Heap heap;
  private final List<Member> members = new ArrayList<>();
  private volatile int shares = 1;

  public MemoryBudget(long bytes) {
    this(bytes, JVM);
  }

  MemoryBudget(long bytes, Heap heap) {
    this.bytes = bytes;
    this.heap = heap;
  }

  /** Returns what each member may use at present. Any thread may ask. */
  public long share() {
    return Math.max(MIN_SHARE, Math.min(bytes, heap.perBudget()) / shares);
  }

  /** Tells whether as many tasks of this JVM are writing as it has cores. */
  boolean isEveryCoreWriting() {
    return heap.budgets().get() >= CORES;
  }

  /** Gives a member its share until it leaves. */
  public void join(Member member) {
    if (members.isEmpty()) {
      heap.admit();
    }
    members.add(member);
    // Halving the share, rather than trimming it for each newcomer, keeps this rare.
    if (members.size() > shares) {
      shares = 2 * Integer.highestOneBit(members.size() - 1);
      for (Member other : members) {
        other.fitBudget();
      }
    }
  }

  /** Takes back a member's share, if it has one. */
  public void leave(Member member) {
    if (members.remove(member) && members.isEmpty()) {
      heap.budgets().decrementAndGet();
      shares = 1;
    }
    // After a burst of many tables, the few that go on get the memory back.
    while (members.size() <= shares / 4 && shares > 1) {
      shares /= 2;
    }
  }
}
