package dev.flinkdelta.sharing.internal.server;

import dev.flinkdelta.core.internal.thread.Threads;
import dev.flinkdelta.sharing.internal.server.access.Authenticator;
import dev.flinkdelta.sharing.internal.server.access.Signer;
import dev.flinkdelta.sharing.internal.server.api.Router;
import dev.flinkdelta.sharing.internal.server.config.ServerConfig;
import dev.flinkdelta.sharing.internal.server.config.TableConfig;
import dev.flinkdelta.sharing.internal.server.files.FileService;
import dev.flinkdelta.sharing.internal.server.http.AuditLog;
import dev.flinkdelta.sharing.internal.server.http.HttpListener;
import dev.flinkdelta.sharing.internal.server.table.FileLists;
import dev.flinkdelta.sharing.internal.server.table.ServedTable;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A running Delta Sharing server. */
public final class SharingServer implements AutoCloseable {
  private static final int VIEW_THREADS = 4;
  private static final int FOLLOW_SECONDS = 60;

  private final ServerConfig config;
  private final List<String> warnings = new ArrayList<>();
  private final ExecutorService viewThreads =
      Executors.newFixedThreadPool(VIEW_THREADS, Threads.daemons("sharing-views"));
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(Threads.daemons("sharing-views"));
  private final Map<TableConfig.Name, ServedTable> tables = new HashMap<>();
  private final FileLists lists;
  private final FileService files;
  private final AuditLog audit;
  private final HttpListener listener;

  private SharingServer(ServerConfig config, Clock clock) {
    this.config = config;
    for (TableConfig table : config.tables()) {
      ServedTable served = new ServedTable(table, viewThreads, clock);
      served.check().ifPresent(warnings::add);
      tables.put(table.name(), served);
    }
    Authenticator authenticator = new Authenticator(config, clock);
    if (authenticator.recipients().isEmpty()) {
      warnings.add(
          "Nobody has a token yet, so every request is refused. Run 'share add-recipient'.");
    }
    if (config.address().ssl() == null && !isLoopback(config.address().host())) {
      warnings.add(
          "Tokens and rows cross the network unencrypted. Set 'ssl', or use a proxy with TLS.");
    }
    Signer signer = new Signer(config.signingKeyFile(), clock);
    lists = new FileLists(config.limits().cachedLists());
    files = new FileService(config, signer, authenticator, clock);
    audit = new AuditLog(config.auditLog(), clock);
    try {
      listener =
          new HttpListener(
              config, new Router(config, authenticator, signer, files, lists, tables), audit);
    } catch (RuntimeException e) {
      audit.close();
      throw e;
    }
  }

  public static SharingServer start(Path configFile) {
    return start(configFile, Clock.systemUTC());
  }

  /** Starts a server whose tokens and URLs expire by a given clock. */
  public static SharingServer start(Path configFile, Clock clock) {
    SharingServer server = new SharingServer(ServerConfig.read(configFile), clock);
    try {
      server.listener.start();
    } catch (RuntimeException e) {
      server.close();
      throw e;
    }
    var unused =
        server.timer.scheduleWithFixedDelay(
            () -> server.tables.values().forEach(ServedTable::follow),
            0,
            FOLLOW_SECONDS,
            TimeUnit.SECONDS);
    return server;
  }

  /** Returns the URL that the server listens on, prefix included. */
  public URI endpoint() {
    return URI.create(config.address().url(listener.port()));
  }

  /** Returns what its operator should know, though it does not stop the server. */
  public List<String> warnings() {
    return List.copyOf(warnings);
  }

  /** Waits until the server is closed. */
  public void join() throws InterruptedException {
    listener.join();
  }

  @Override
  public void close() {
    listener.close();
    timer.shutdownNow();
    viewThreads.shutdownNow();
    try {
      // A view's commit that is cut off does no harm, so the server stops even if this wait times
      // out.
      viewThreads.awaitTermination(10, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    lists.close();
    files.close();
    audit.close();
  }

  private static boolean isLoopback(String host) {
    try {
      return Stream.of(InetAddress.getAllByName(host)).allMatch(InetAddress::isLoopbackAddress);
    } catch (UnknownHostException e) {
      return false;
    }
  }
}
