package dev.flinkdelta.benchmarks.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Stands before an S3 server on loopback. Between a request for {@link #START} and one for {@link
 * #STOP} it delays every other request, and counts them by kind. It passes bytes on as they come.
 */
final class DelayingProxy implements AutoCloseable {
  static final String START = "/-/start";

  /** Answers with the counts, as JSON. */
  static final String STOP = "/-/stop";

  private static final int DELAY_MILLIS = 30;
  private static final int BUFFER_BYTES = 256 << 10;
  private static final int END_OF_HEAD = 0x0D0A0D0A;
  private static final Pattern LENGTH = Pattern.compile("(?im)^content-length: *(\\d+)");
  private static final List<String> KINDS = List.of("GET", "HEAD", "LIST", "PUT", "POST", "DELETE");

  private final ServerSocket server = new ServerSocket(0, 1024, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final int target;
  private final Map<String, Long> counts = new LinkedHashMap<>();
  private volatile boolean measuring;

  DelayingProxy(int target) throws IOException {
    this.target = target;
    threads.execute(this::accept);
  }

  int port() {
    return server.getLocalPort();
  }

  private void accept() {
    try {
      while (true) {
        Socket client = server.accept();
        threads.execute(() -> relayRequests(client));
      }
    } catch (IOException closed) {
      threads.shutdownNow();
    }
  }

  private void relayRequests(Socket client) {
    try (client;
        Socket store = new Socket(InetAddress.getLoopbackAddress(), target)) {
      client.setTcpNoDelay(true);
      store.setTcpNoDelay(true);
      threads.execute(() -> relayAnswers(store, client));
      InputStream in = new BufferedInputStream(client.getInputStream());
      byte[] buffer = new byte[BUFFER_BYTES];
      while (true) {
        String head = readHead(in);
        String[] line = head.split(" ", 3);
        if (line[1].equals(START) || line[1].equals(STOP)) {
          control(line[1], client.getOutputStream());
          return;
        } else if (measuring) {
          count(line[1].contains("list-type=") ? "LIST" : line[0]);
          Thread.sleep(DELAY_MILLIS);
        }
        store.getOutputStream().write(head.getBytes(ISO_8859_1));
        // S3 wants to be told the length of every body.
        Matcher length = LENGTH.matcher(head);
        copy(
            in,
            store.getOutputStream(),
            length.find() ? Long.parseLong(length.group(1)) : 0,
            buffer);
      }
    } catch (IOException | InterruptedException ended) {
      // Closing one side of the connection closes the other.
    }
  }

  private static void relayAnswers(Socket store, Socket client) {
    try (client) {
      copy(
          store.getInputStream(), client.getOutputStream(), Long.MAX_VALUE, new byte[BUFFER_BYTES]);
    } catch (IOException ended) {
      // Closing one side of the connection closes the other.
    }
  }

  private static String readHead(InputStream in) throws IOException {
    StringBuilder head = new StringBuilder();
    for (int lastFour = 0; lastFour != END_OF_HEAD; ) {
      int next = in.read();
      if (next < 0) {
        throw new EOFException();
      }
      head.append((char) next);
      lastFour = (lastFour << 8) | next;
    }
    return head.toString();
  }

  private static void copy(InputStream in, OutputStream out, long bytes, byte[] buffer)
      throws IOException {
    for (long left = bytes; left > 0; ) {
      int read = in.read(buffer, 0, (int) Math.min(left, buffer.length));
      if (read < 0) {
        throw new EOFException();
      }
      out.write(buffer, 0, read);
      left -= read;
    }
  }

  private synchronized void count(String kind) {
    counts.merge(kind, 1L, Long::sum);
  }

  private synchronized void control(String path, OutputStream out) throws IOException {
    measuring = path.equals(START);
    String body = new ObjectMapper().writeValueAsString(counts);
    out.write(("HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n" + body).getBytes(ISO_8859_1));
    KINDS.forEach(kind -> counts.put(kind, 0L));
  }

  @Override
  public void close() throws IOException {
    server.close();
  }
}
