package dev.flinkdelta.metastores;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** Stands before a server on loopback, to count requests and to cut connections. */
final class Relay implements AutoCloseable {
  /** How many times a client has sent something. */
  final AtomicInteger requests = new AtomicInteger();

  /** While this is set, each connection is cut before its request reaches the server. */
  volatile boolean down;

  /** The next request that holds this text is carried out, and its reply is lost. */
  volatile String loseReplyTo;

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final int target;

  private interface Work {
    void run() throws IOException;
  }

  Relay(int target) throws IOException {
    this.target = target;
    inBackground(
        () -> {
          while (true) {
            relay(listener.accept());
          }
        });
  }

  int port() {
    return listener.getLocalPort();
  }

  private void relay(Socket client) throws IOException {
    Socket server = new Socket(InetAddress.getLoopbackAddress(), target);
    AtomicBoolean losesReply = new AtomicBoolean();
    Predicate<String> passesRequest =
        request -> {
          requests.incrementAndGet();
          String marker = loseReplyTo;
          if (marker != null && request.contains(marker)) {
            loseReplyTo = null;
            losesReply.set(true);
          }
          return !down;
        };
    inBackground(() -> copy(client, server, passesRequest));
    inBackground(() -> copy(server, client, reply -> !losesReply.get()));
  }

  private static void copy(Socket from, Socket to, Predicate<String> passes) throws IOException {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      byte[] buffer = new byte[65_536];
      int length;
      while ((length = from.getInputStream().read(buffer)) > 0
          && passes.test(new String(buffer, 0, length, StandardCharsets.ISO_8859_1))) {
        to.getOutputStream().write(buffer, 0, length);
      }
    }
  }

  private static void inBackground(Work work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (IOException closed) {
                // One side has closed its socket, which ends the work.
              }
            });
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
