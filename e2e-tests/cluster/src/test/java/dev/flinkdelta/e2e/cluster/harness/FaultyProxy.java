package dev.flinkdelta.e2e.cluster.harness;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Relays connections to a loopback port. Requests always arrive, so the server acts on them; it is
 * replies that come late, in part or never.
 */
public final class FaultyProxy implements AutoCloseable {
  /** What happens to a reply. */
  public enum Fault {
    DELAY,
    DROP,
    CUT,
    NONE
  }

  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final ServerSocket listener = new ServerSocket(0, 200, LOOPBACK);
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<Socket> clients = ConcurrentHashMap.newKeySet();
  private final List<Fault> caused = new ArrayList<>();
  private final Random random;
  private final int target;
  private int oneIn;

  public FaultyProxy(int target, long seed) throws IOException {
    this.target = target;
    random = new Random(seed);
    spawn(
        () -> {
          while (!listener.isClosed()) {
            Socket client = listener.accept();
            spawn(() -> relay(client));
          }
        });
  }

  public int port() {
    return listener.getLocalPort();
  }

  public int openConnections() {
    return clients.size();
  }

  /** Spoils about one in so many replies from now on, or none for 0. */
  public synchronized void spoil(int oneIn) {
    this.oneIn = oneIn;
  }

  public synchronized List<Fault> caused() {
    return List.copyOf(caused);
  }

  private synchronized Fault nextFault() {
    if (oneIn == 0 || random.nextInt(oneIn) != 0) {
      return Fault.NONE;
    }
    Fault fault = Fault.values()[caused.size() % Fault.NONE.ordinal()];
    caused.add(fault);
    return fault;
  }

  private void relay(Socket client) throws IOException, InterruptedException {
    clients.add(client);
    try (client;
        Socket server = new Socket(LOOPBACK, target)) {
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
      AtomicBoolean asked = new AtomicBoolean();
      spawn(() -> relayRequests(client, server, asked));
      InputStream replies = server.getInputStream();
      byte[] buffer = new byte[1 << 16];
      for (int length; (length = replies.read(buffer)) > 0; ) {
        Fault fault = asked.getAndSet(false) ? nextFault() : Fault.NONE;
        if (fault == Fault.DROP || fault == Fault.CUT) {
          client.getOutputStream().write(buffer, 0, fault == Fault.CUT ? length * 3 / 4 : 0);
          return;
        } else if (fault == Fault.DELAY) {
          Thread.sleep(random.nextInt(500));
        }
        client.getOutputStream().write(buffer, 0, length);
      }
    } finally {
      clients.remove(client);
    }
  }

  private static void relayRequests(Socket client, Socket server, AtomicBoolean asked)
      throws IOException {
    try (server) {
      InputStream requests = client.getInputStream();
      byte[] buffer = new byte[1 << 16];
      for (int length; (length = requests.read(buffer)) > 0; ) {
        asked.set(true);
        server.getOutputStream().write(buffer, 0, length);
      }
    }
  }

  private void spawn(Work work) {
    threads.execute(
        () -> {
          try {
            work.run();
          } catch (IOException | InterruptedException expected) {
            // One side went away, and the other learns of it as its socket closes.
          }
        });
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket client : clients) {
      client.close();
    }
    threads.shutdownNow();
  }

  private interface Work {
    void run() throws IOException, InterruptedException;
  }
}
