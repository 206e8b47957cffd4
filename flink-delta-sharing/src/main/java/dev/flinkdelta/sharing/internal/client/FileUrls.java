package dev.flinkdelta.sharing.internal.client;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.source.internal.split.SplitOrigin;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the URLs of a scan's files. Splits hold no URLs, because URLs expire and splits are kept in
 * checkpoints. Instead the readers in one process ask the server, and share its answer.
 */
final class FileUrls {
  private static final Map<ScanClient.Wanted, FileUrls> SHARED = new HashMap<>();

  /**
   * Few listings are cached, because the readers of a process are seldom more than one listing
   * apart.
   */
  private static final int LISTINGS_KEPT = 3;

  /** A shorter life may only mean that the clocks differ. Such URLs are used until they fail. */
  private static final Duration SHORTEST_TRUSTED_LIFE = Duration.ofMinutes(2);

  private static final class Known {
    final Listing listing;
    final Map<String, Long> places = new HashMap<>();
    long renewAt = Long.MAX_VALUE;

    Known(Listing listing) {
      this.listing = listing;
    }
  }

  private final ScanClient.Wanted wanted;
  private final ScanClient client;
  private final LongSupplier clock;
  // Unlike a monitor, this lock lets a cancelled reader go while another waits for the server.
  private final ReentrantLock lock = new ReentrantLock();
  private final Deque<Known> newestFirst = new ArrayDeque<>();
  private int users;

  FileUrls(ScanClient.Wanted wanted, LongSupplier clock) {
    this.wanted = wanted;
    this.client = new ScanClient(wanted);
    this.clock = clock;
  }

  static FileUrls acquire(ScanClient.Wanted wanted) {
    synchronized (SHARED) {
      FileUrls links =
          SHARED.computeIfAbsent(wanted, key -> new FileUrls(key, System::currentTimeMillis));
      links.users++;
      return links;
    }
  }

  void release() {
    synchronized (SHARED) {
      if (--users == 0) {
        SHARED.remove(wanted);
        newestFirst.forEach(known -> known.listing.close());
      }
    }
  }

  /**
   * Returns the URL for a key of a {@link ListedFile}, in place of one that was refused, if any.
   */
  String url(SplitOrigin origin, String key, @Nullable String refused) throws IOException {
    try {
      lock.lockInterruptibly();
    } catch (InterruptedException e) {
      throw Http.interrupted();
    }
    try {
      Known known = holding(key);
      if (known == null
          || clock.getAsLong() >= known.renewAt
          || urlIn(known, key).equals(refused)) {
        if (known != null) {
          known.renewAt = Long.MAX_VALUE;
        }
        Known fresh = list(origin, key);
        // The file may be missing from the new listing, while its old URL still works.
        known = fresh.places.containsKey(key) ? fresh : refused == null ? holding(key) : null;
      }
      if (known == null) {
        throw missing(origin);
      }
      return urlIn(known, key);
    } finally {
      lock.unlock();
    }
  }

  private @Nullable Known holding(String key) {
    return newestFirst.stream().filter(k -> k.places.containsKey(key)).findFirst().orElse(null);
  }

  private static String urlIn(Known known, String key) {
    long place = Objects.requireNonNull(known.places.get(key));
    return Objects.requireNonNull(known.listing.fileAt(place).urls().get(key));
  }

  private Known list(SplitOrigin origin, String key) {
    if (origin.kind() != SplitOrigin.Kind.SNAPSHOT) {
      return keep(client.commits(origin.version(), client.routes().latestVersion()).listing());
    }
    Known known = keep(client.snapshot(origin.version(), true));
    return known.places.containsKey(key) || !client.isLimited()
        ? known
        : keep(client.snapshot(origin.version(), false));
  }

  private Known keep(Listing listing) {
    if (newestFirst.size() == LISTINGS_KEPT) {
      newestFirst.removeLast().listing.close();
    }
    Known known = new Known(listing);
    newestFirst.addFirst(known);
    long now = clock.getAsLong();
    for (Iterator<Listing.Entry> entries = listing.entries(); entries.hasNext(); ) {
      Listing.Entry entry = entries.next();
      entry.file().urls().keySet().forEach(key -> known.places.put(key, entry.place()));
      long life = entry.file().expiration() - now;
      // URLs are renewed halfway through their life, because the refresh token may expire together
      // with them.
      if (life >= SHORTEST_TRUSTED_LIFE.toMillis()) {
        known.renewAt = Math.min(known.renewAt, now + life / 2);
      }
    }
    return known;
  }

  private DeltaException missing(SplitOrigin origin) {
    TableRef table = client.routes().table();
    return wanted.table().history()
        ? new DeltaException(
            "The server no longer lists it in version %s of %s. Restore the job with the 'responseFormat' and the filter that it had, or ask the provider what changed."
                .formatted(origin.version(), table))
        : SharedVersions.changedWithoutHistory(table);
  }
}
