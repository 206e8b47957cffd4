package dev.flinkdelta.e2e.engines;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.OutputStream;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Answers one JSON request per connection on a Unix socket, with rows or an error.
 *
 * <p>Usage: {@code EngineServer SOCKET [--stay]}. Without {@code --stay} the server ends with its
 * standard input, so that it never outlives the tests that started it.
 */
public final class EngineServer {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final SparkEngine spark;
  private final KernelEngine kernel = new KernelEngine();

  private EngineServer(Path scratch) {
    spark = new SparkEngine(scratch);
  }

  public static void main(String[] args) throws IOException {
    Path socket = Path.of(args[0]).toAbsolutePath();
    if (!List.of(args).contains("--stay")) {
      new Thread(EngineServer::exitWithStandardInput).start();
    }
    try (ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
      Files.deleteIfExists(socket);
      // Binding creates the file a moment before it listens, and clients wait for the file.
      Path hidden = socket.resolveSibling(socket.getFileName() + ".new");
      Files.deleteIfExists(hidden);
      listener.bind(UnixDomainSocketAddress.of(hidden));
      Files.move(hidden, socket);
      EngineServer server = new EngineServer(socket.resolveSibling("spark"));
      while (listener.isOpen()) {
        SocketChannel client = listener.accept();
        new Thread(() -> server.serve(client)).start();
      }
    } catch (IOException | RuntimeException | LinkageError e) {
      System.err.println("The engines stopped: " + causes(e));
      System.exit(1);
    }
  }

  private static void exitWithStandardInput() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      System.err.println("Lost the tests: " + e);
    }
    System.exit(0);
  }

  private void serve(SocketChannel client) {
    try (client) {
      JsonNode request = JSON.readTree(Channels.newInputStream(client).readAllBytes());
      ObjectNode reply = JSON.createObjectNode();
      try {
        reply.set("rows", JSON.valueToTree(answer(request)));
      } catch (Exception | LinkageError | AssertionError e) {
        reply.put("error", causes(e));
      }
      Channels.newOutputStream(client).write(JSON.writeValueAsBytes(reply));
    } catch (IOException e) {
      System.err.println("Lost a client: " + e);
    }
  }

  private List<String> answer(JsonNode request) throws IOException {
    List<String> args = request.get("args").valueStream().map(JsonNode::asText).toList();
    String call = request.get("call").asText();
    return switch (call) {
      case "spark.sql" -> spark.sql(args);
      case "spark.schema" -> spark.schema(args.get(0));
      case "spark.files" -> spark.filesRead(args.get(0));
      case "kernel.read" -> kernel.read(args.get(0), Long.parseLong(args.get(1)));
      case "kernel.unity" -> kernel.readFromUnity(args.get(0), args.get(1), args.get(2));
      case "kernel.files" -> kernel.files(args.get(0), args.get(1), args.get(2), args.get(3));
      default -> throw new IllegalArgumentException("Unknown call " + call);
    };
  }

  private static String causes(Throwable error) {
    StringBuilder text = new StringBuilder(error.toString());
    for (Throwable cause = error.getCause(); cause != null; cause = cause.getCause()) {
      text.append("\nCaused by: ").append(cause);
    }
    return text.toString();
  }
}
