package dev.flinkdelta.catalogs.internal.unity;

import dev.flinkdelta.core.internal.storage.Location;
import io.unitycatalog.client.delta.model.DeltaStorageCredential;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps vended storage credentials, as {@code fs.*} options, for each table's location.
 *
 * <p>A credential is renewed when half of its life has passed, so that a file which is opened with
 * it has the other half to be finished. While the catalog is down, it is used until it expires.
 */
final class CredentialCache {
  private static final Logger LOG = LoggerFactory.getLogger(CredentialCache.class);

  /** Keeps a wrong clock or a catalog that is down from causing a request for each file. */
  private static final long SHORTEST_USE_MILLIS = 5_000;

  private static final long ASSUMED_LIFE_MILLIS = Duration.ofHours(1).toMillis();

  private final LongSupplier clock;
  private final Map<Location, Slot> slots = new ConcurrentHashMap<>();

  interface Source {
    List<DeltaStorageCredential> fetch() throws IOException;
  }

  private static final class Slot {
    Map<String, String> options = Map.of();
    long renewAt;
    volatile long expiresAt = Long.MAX_VALUE;
  }

  CredentialCache(LongSupplier clock) {
    this.clock = clock;
  }

  Map<String, String> get(Location table, Source source) throws IOException {
    Slot slot = slots.computeIfAbsent(table, key -> new Slot());
    synchronized (slot) {
      if (clock.getAsLong() >= slot.renewAt) {
        renew(table, slot, source);
      }
      return slot.options;
    }
  }

  /** Forgets the credential, if it is among the options that the store has refused. */
  void refused(Location table, Map<String, String> options) {
    Slot slot = slots.get(table);
    if (slot != null) {
      synchronized (slot) {
        if (options.entrySet().containsAll(slot.options.entrySet())) {
          slot.options = Map.of();
          slot.renewAt = 0;
        }
      }
    }
  }

  private void renew(Location table, Slot slot, Source source) throws IOException {
    try {
      Optional<DeltaStorageCredential> vended = StoreOptions.choose(table, source.fetch());
      long now = clock.getAsLong();
      slots.values().removeIf(other -> other != slot && other.expiresAt < now);
      slot.options = vended.map(one -> StoreOptions.of(table, one.getConfig())).orElse(Map.of());
      slot.expiresAt =
          vended.map(DeltaStorageCredential::getExpirationTimeMs).orElse(now + ASSUMED_LIFE_MILLIS);
      slot.renewAt = now + Math.max(SHORTEST_USE_MILLIS, (slot.expiresAt - now) / 2);
    } catch (UnityException e) {
      long now = clock.getAsLong();
      if (slot.options.isEmpty() || now >= slot.expiresAt || !e.mayPass()) {
        throw new IOException(
            "Cannot get storage credentials for %s: %s. To use the environment's own, set 'credentials.source' = 'ambient'"
                .formatted(table, e.getMessage()),
            e);
      }
      LOG.warn("Could not renew the credentials of {}, which are still valid.", table, e);
      slot.renewAt = now + Math.max(SHORTEST_USE_MILLIS, (slot.expiresAt - now) / 10);
    }
  }
}
