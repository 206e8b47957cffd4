package dev.flinkdelta.source.internal.lookup;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Where lookups meet the {@link Follower}. A lookup pins the current version while it reads, and
 * the follower frees a version only once nothing pins it. A lookup never waits for a new version.
 *
 * <p>A shuffled task can still get a key of another's share: from a checkpoint's rows in flight
 * after rescaling, or where Flink deals rows out in its own way. That lookup waits until the task
 * holds a wider share.
 */
final class CurrentVersion {
  /** A wider share is given up when no lookup has needed it for this long. */
  static final Duration WIDE_SHARE_KEPT = Duration.ofMinutes(10);

  private final KeyShare own;
  private final long wideShareNanos;
  private volatile HeldVersion current = HeldVersion.NOTHING;
  private int pins;
  private int pinsOfPrevious;
  private KeyShare wanted;
  private long lastStranger;
  private @Nullable Throwable failure;

  CurrentVersion(KeyShare own, Duration wideShareKept) {
    this.own = own;
    this.wideShareNanos = wideShareKept.toNanos();
    this.wanted = own;
  }

  /** Returns the current version, whose rows and indexes only a pin makes safe to read. */
  HeldVersion peek() {
    return current;
  }

  synchronized void awaitFirst() throws IOException {
    while (current.version() < 0) {
      awaitFollower();
    }
  }

  /** Returns a version that has the rows of a key, which the caller must {@link #unpin}. */
  synchronized HeldVersion pin(long hash) throws IOException {
    checkFailure();
    if (!own.contains(hash)) {
      while (!current.share().contains(hash)) {
        lastStranger = System.nanoTime();
        if (!wanted.contains(hash)) {
          wanted = wanted.widenedFor(hash);
          notifyAll();
        }
        awaitFollower();
      }
      lastStranger = System.nanoTime();
    }
    pins++;
    return current;
  }

  @SuppressWarnings("ReferenceEquality") // Equal versions are still pinned apart.
  synchronized void unpin(HeldVersion version) {
    if (version == current) {
      pins--;
    } else if (--pinsOfPrevious == 0) {
      notifyAll();
    }
  }

  /** Swaps in another version, and returns when no lookup uses the previous one any more. */
  synchronized void replace(HeldVersion next) throws InterruptedException {
    current = next;
    pinsOfPrevious += pins;
    pins = 0;
    notifyAll();
    while (pinsOfPrevious > 0) {
      wait();
    }
  }

  /** Fails all later lookups, and returns when those under way have ended. */
  synchronized void end(Throwable cause) {
    failure = cause;
    while (true) {
      try {
        replace(HeldVersion.NOTHING);
        return;
      } catch (InterruptedException e) {
        // The thread is ending anyway, and freeing memory that a lookup reads would crash the JVM.
      }
    }
  }

  /** Waits for some time, or until a lookup needs a wider share. Returns the share to hold. */
  synchronized KeyShare pause(long nanos) throws InterruptedException {
    long began = System.nanoTime();
    for (long left = nanos; left > 0 && wanted.equals(current.share()); ) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
      left = nanos - (System.nanoTime() - began);
    }
    // A wide share that is still to be loaded has a lookup waiting for it.
    if (wanted.equals(current.share()) && System.nanoTime() - lastStranger > wideShareNanos) {
      wanted = own;
    }
    return wanted;
  }

  @SuppressWarnings("WaitNotInLoop") // The callers loop.
  private void awaitFollower() throws IOException {
    checkFailure();
    try {
      wait();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Cancelled while a lookup join loaded its table");
    }
    checkFailure();
  }

  private void checkFailure() throws IOException {
    if (failure instanceof RuntimeException e) {
      throw e;
    } else if (failure instanceof Error e) {
      throw e;
    } else if (failure != null) {
      throw new IOException(failure.getMessage(), failure);
    }
  }
}
