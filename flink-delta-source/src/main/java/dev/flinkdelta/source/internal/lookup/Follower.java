package dev.flinkdelta.source.internal.lookup;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.source.internal.plan.ScanRanges;
import dev.flinkdelta.source.internal.plan.SchemaGuard;
import dev.flinkdelta.source.internal.spec.Pace;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that loads a table and then keeps up with it. It goes straight to the newest version,
 * so commits that came while it was busy cost nothing of their own. If it fails, the next lookup
 * throws its error.
 */
final class Follower implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Follower.class);

  /** A slow store is asked less often. */
  private static final int PAUSE_PER_IDLE_CHECK = 20;

  private static final long CLOSE_MILLIS = 30_000;

  private final ScanSpec scan;
  private final CurrentVersion current;
  private final TableFiles files;
  private final VersionBuilder builder;
  private final Thread thread;
  private volatile boolean allStored;
  private volatile boolean closed;
  private long lastVersion = Long.MAX_VALUE;

  Follower(LookupSpec spec, CurrentVersion current) {
    this.scan = spec.scan();
    this.current = current;
    this.files = TableFiles.of(scan);
    this.builder = new VersionBuilder(spec);
    this.thread = new Thread(this::run, "delta-lookup " + scan.table());
    thread.setDaemon(true);
  }

  void start() {
    thread.start();
  }

  long storedBytes() {
    return builder.storedBytes();
  }

  /** Tells whether lookups can do without the table's files, as far as is known. */
  boolean hasStoredAll() {
    return allStored;
  }

  private void run() {
    Throwable end = new IOException("The lookup join of " + scan.table() + " was closed.");
    try {
      follow();
    } catch (IOException e) {
      end =
          new DeltaException(
              "Cannot load %s for a lookup join: %s. Check the table's storage, and the room in 'io.tmp.dirs'."
                  .formatted(scan.table(), e.getMessage()),
              e);
    } catch (InterruptedException e) {
      end.addSuppressed(e);
    } catch (RuntimeException | Error e) {
      end = e;
    }
    current.end(end);
    try {
      builder.close();
    } catch (IOException e) {
      LOG.warn("Cannot free the temporary files of the lookup join of {}.", scan.table(), e);
    }
  }

  private void follow() throws IOException, InterruptedException {
    Pace pace = scan.options().pace(scan.table());
    long interval = TimeUnit.MILLISECONDS.toNanos(pace.intervalMillis());
    long changedAt = System.nanoTime();
    for (long pause = 0; !closed; ) {
      KeyShare share = current.pause(pause);
      HeldVersion held = current.peek();
      long began = System.nanoTime();
      long version = versionAfter(held.version());
      if (version > held.version() || !share.equals(held.share())) {
        TableFiles.Listing listing = files.list(version);
        pause = Math.max(interval, System.nanoTime() - began);
        changedAt = began;
        check(listing);
        publish(builder.advance(held, listing, share));
        publish(builder.merge(current.peek()));
      } else {
        long quiet = pace.pauseAfter(TimeUnit.NANOSECONDS.toMillis(began - changedAt));
        pause =
            Math.max(
                TimeUnit.MILLISECONDS.toNanos(quiet),
                (System.nanoTime() - began) * PAUSE_PER_IDLE_CHECK);
      }
      if (!allStored && builder.storeMore(current.peek())) {
        noteStored(current.peek());
        pause = 0;
      }
    }
  }

  private long versionAfter(long held) {
    if (!scan.options().continuous()) {
      return scan.version();
    } else if (held >= lastVersion) {
      return held;
    }
    long newest = files.newestVersion();
    if (newest <= held) {
      return held;
    }
    // Which version an ending time means is known only once that time has passed.
    lastVersion = ScanRanges.start(scan).lastVersion();
    return Math.max(held, Math.min(newest, lastVersion));
  }

  private void check(TableFiles.Listing listing) {
    if (!listing.metadata().id().equals(scan.metadata().id())) {
      throw new DeltaException(
          "Cannot look up rows in %s: it was dropped and recreated after the job was planned. Submit the job again."
              .formatted(scan.table()));
    }
    new SchemaGuard(scan).check(listing.version(), listing.metadata());
  }

  @SuppressWarnings("ReferenceEquality") // The builder returns its argument if nothing was due.
  private void publish(HeldVersion next) throws IOException, InterruptedException {
    HeldVersion earlier = current.peek();
    if (next != earlier) {
      noteStored(next);
      current.replace(next);
      builder.free(earlier, next);
    }
  }

  private void noteStored(HeldVersion held) {
    allStored = held.files().values().stream().allMatch(HeldFile::isStored);
  }

  /** Stops the thread, which frees the temporary files as it ends. */
  @Override
  public void close() {
    closed = true;
    thread.interrupt();
    files.close();
    try {
      thread.join(CLOSE_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
