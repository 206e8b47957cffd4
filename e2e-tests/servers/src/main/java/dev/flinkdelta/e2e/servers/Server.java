package dev.flinkdelta.e2e.servers;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/**
 * A running program: a container where Docker is present, and a local process elsewhere. {@code
 * -De2e.servers=processes} or {@code containers} overrides the choice.
 */
public interface Server extends AutoCloseable {
  static Server start(Program program) throws IOException {
    Files.createDirectories(program.folder());
    boolean docker =
        System.getenv("DOCKER_HOST") != null || Files.exists(Path.of("/var/run/docker.sock"));
    String kind = System.getProperty("e2e.servers", docker ? "containers" : "processes");
    return switch (kind) {
      case "containers" -> new ContainerServer(program);
      case "processes" -> new ProcessServer(program);
      default ->
          throw new IllegalArgumentException(
              "e2e.servers is 'containers' or 'processes', not '" + kind + "'.");
    };
  }

  /** Starts a local process even where Docker is present, for a program that has no image. */
  static Server startProcess(Program program) throws IOException {
    Files.createDirectories(program.folder());
    return new ProcessServer(program);
  }

  Program program();

  boolean isAlive();

  /** Runs a diagnostic command in a server that is a JVM, and returns its output. */
  String jcmd(String command) throws IOException, InterruptedException;

  /** Ends the server as {@code kill -9} does, and waits until it is gone. */
  @Override
  void close();

  /** Waits until a loopback port accepts connections, and fails with the log if it never does. */
  default Server awaitPort(int port) throws IOException, InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(3);
    while (true) {
      try {
        new Socket(InetAddress.getLoopbackAddress(), port).close();
        return this;
      } catch (IOException e) {
        if (!isAlive() || System.nanoTime() - deadline > 0) {
          close();
          throw new IOException(program().log() + " never opened its port:\n" + logTail(), e);
        }
        Thread.sleep(100);
      }
    }
  }

  default String logTail() throws IOException {
    String log = new String(Files.readAllBytes(program().log()), StandardCharsets.UTF_8);
    return log.substring(Math.max(0, log.length() - 8_000));
  }
}
