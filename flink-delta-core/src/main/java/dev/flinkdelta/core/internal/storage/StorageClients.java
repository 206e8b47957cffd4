package dev.flinkdelta.core.internal.storage;

import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lends out the clients of remote stores, and closes each when nobody needs it.
 *
 * <p>A client has threads and connections, so all who use the same options share one. It is closed
 * at once when its last owner, such as a sink's writer, ends. A client that has no owner, such as
 * one that a statement used or whose credentials were replaced, is closed after a short idle time.
 * No client is closed during a call or under an open file, unless the job that brought the
 * connector has ended; see {@link JobLoader}.
 */
public final class StorageClients {
  public static final StorageClients OF_PROCESS = new StorageClients(Duration.ofSeconds(30));

  private static final Logger LOG = LoggerFactory.getLogger(StorageClients.class);

  private final Duration idleTime;
  private final Map<Map<String, String>, Clients> byOptions = new HashMap<>();
  private boolean closerRuns;
  private boolean watchesJob;

  StorageClients(Duration idleTime) {
    this.idleTime = idleTime;
  }

  /** Keeps the clients of these options open until the lease is closed. Connects to nothing. */
  public Lease own(Map<String, String> options) {
    return lease(options, true);
  }

  Lease borrow(Map<String, String> options) {
    return lease(options, false);
  }

  private synchronized Lease lease(Map<String, String> options, boolean owner) {
    if (!owner && !watchesJob) {
      watchesJob = true;
      JobLoader.afterJob(this::closeAll);
    }
    Clients clients = byOptions.computeIfAbsent(options, Clients::new);
    clients.leases++;
    return new Lease(clients, owner);
  }

  private void release(Clients clients, boolean owner) {
    synchronized (this) {
      clients.idleSince = System.nanoTime();
      if (--clients.leases > 0) {
        return;
      } else if (!owner) {
        startCloser();
        return;
      }
      byOptions.remove(clients.options);
      notifyAll();
    }
    clients.close();
  }

  private void closeAll() {
    List<Clients> all;
    synchronized (this) {
      all = List.copyOf(byOptions.values());
      byOptions.clear();
      notifyAll();
    }
    all.forEach(Clients::close);
  }

  private void startCloser() {
    if (!closerRuns) {
      closerRuns = true;
      Thread closer = new Thread(this::closeIdleClients, "delta-storage-closer");
      closer.setContextClassLoader(StorageClients.class.getClassLoader());
      closer.setDaemon(true);
      closer.start();
    }
  }

  private void closeIdleClients() {
    for (Clients idle = awaitIdle(); idle != null; idle = awaitIdle()) {
      idle.close();
    }
  }

  /** Returns the next clients to close, or null, which ends the thread, if none is unused. */
  private synchronized @Nullable Clients awaitIdle() {
    try {
      for (Clients oldest = longestUnused(); oldest != null; oldest = longestUnused()) {
        long remaining = oldest.idleSince + idleTime.toNanos() - System.nanoTime();
        if (remaining <= 0) {
          return byOptions.remove(oldest.options);
        }
        TimeUnit.NANOSECONDS.timedWait(this, remaining);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    closerRuns = false;
    return null;
  }

  private @Nullable Clients longestUnused() {
    return byOptions.values().stream()
        .filter(clients -> clients.leases == 0)
        .min(Comparator.comparingLong(clients -> clients.idleSince))
        .orElse(null);
  }

  /** The right to use the clients of one set of options. Closing it twice does no harm. */
  public final class Lease implements AutoCloseable {
    private final Clients clients;
    private final boolean owner;
    private final AtomicBoolean closed = new AtomicBoolean();

    private Lease(Clients clients, boolean owner) {
      this.clients = clients;
      this.owner = owner;
    }

    Storage storage(String scheme) {
      return clients.byScheme.computeIfAbsent(scheme, clients::connect);
    }

    @Override
    public void close() {
      if (!closed.getAndSet(true)) {
        release(clients, owner);
      }
    }
  }

  private static final class Clients {
    final Map<String, String> options;
    final Map<String, Storage> byScheme = new ConcurrentHashMap<>();
    int leases;
    long idleSince;

    Clients(Map<String, String> options) {
      this.options = options;
    }

    Storage connect(String scheme) {
      for (StorageProvider provider :
          ServiceLoader.load(StorageProvider.class, getClass().getClassLoader())) {
        if (provider.serves(scheme)) {
          return provider.open(options);
        }
      }
      return OwnClassLoader.around(new HadoopStorage(scheme, options));
    }

    void close() {
      byScheme.forEach(
          (scheme, storage) -> {
            try {
              storage.close();
            } catch (IOException | RuntimeException | LinkageError e) {
              LOG.warn("Could not close an unused client of {}://.", scheme, e);
            }
          });
    }
  }
}
