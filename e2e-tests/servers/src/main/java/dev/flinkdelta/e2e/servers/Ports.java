package dev.flinkdelta.e2e.servers;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/** Loopback ports for servers that have to be told theirs. */
public final class Ports {
  // Below the range from which the kernel picks, so that no connection takes a port while its
  // server starts or restarts.
  private static final int FIRST = 20_000;
  private static final int COUNT = 12_000;
  private static int next = ThreadLocalRandom.current().nextInt(COUNT);

  private Ports() {}

  public static synchronized int free() throws IOException {
    for (int attempt = 1; ; attempt++) {
      next = (next + 1) % COUNT;
      try (ServerSocket probe =
          new ServerSocket(FIRST + next, 1, InetAddress.getLoopbackAddress())) {
        return probe.getLocalPort();
      } catch (BindException e) {
        if (attempt == COUNT) {
          throw e;
        }
      }
    }
  }
}
