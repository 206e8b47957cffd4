package dev.flinkdelta.e2e.harness;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.util.FileUtils;

/**
 * The process that hosts Spark and Kernel, started on first use and shared by all tests.
 *
 * <p>To save its start in every run, keep one running with {@code e2e-tests/engines/serve SOCKET
 * --stay} and pass {@code -De2e.engines=SOCKET}.
 */
final class Engines {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static Path socket;

  private Engines() {}

  static List<String> call(String call, List<String> args) {
    try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket()))) {
      Channels.newOutputStream(channel)
          .write(JSON.writeValueAsBytes(Map.of("call", call, "args", args)));
      channel.shutdownOutput();
      JsonNode reply = JSON.readTree(Channels.newInputStream(channel).readAllBytes());
      if (!reply.has("rows")) {
        throw new EngineException(reply.path("error").asText("No answer") + "\nin " + args);
      }
      return reply.get("rows").valueStream().map(JsonNode::asText).toList();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot reach Spark at " + socket, e);
    }
  }

  private static synchronized Path socket() throws IOException {
    if (socket == null) {
      String running = System.getProperty("e2e.engines", "");
      socket = running.isEmpty() ? start() : Path.of(running);
    }
    return socket;
  }

  private static Path start() throws IOException {
    Path module = Path.of(System.getProperty("project.root"), "e2e-tests");
    // A socket's path is limited to about 100 bytes, so it cannot live under the checkout.
    Path scratch = Files.createTempDirectory("engines");
    Path address = scratch.resolve("socket");
    String fork = System.getProperty("test.fork", "fork1");
    File log = module.resolve("target/engines-" + fork + ".log").toFile();
    ProcessBuilder builder =
        new ProcessBuilder(module.resolve("engines/serve").toString(), address.toString())
            .redirectErrorStream(true)
            .redirectOutput(log);
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    Process process = builder.start();
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  process.destroyForcibly().onExit().join();
                  FileUtils.deleteDirectoryQuietly(scratch.toFile());
                }));
    while (!Files.exists(address)) {
      if (!process.isAlive()) {
        throw new EngineException("Spark did not start:\n" + Files.readString(log.toPath()));
      }
      LockSupport.parkNanos(50_000_000);
    }
    return address;
  }
}
