package dev.flinkdelta.benchmarks.harness;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * MinIO behind a {@link DelayingProxy}. The suite runs them, so that their work is not counted as a
 * contender's.
 */
public final class ObjectStoreServer implements AutoCloseable {
  /** Both the user and the password, as core-site.xml has them. */
  private static final String ACCOUNT = "benchmarks";

  private final Process minio;
  private final DelayingProxy proxy;

  public ObjectStoreServer(Path folder, Path log) throws IOException, InterruptedException {
    Path data = folder.resolve("data");
    Files.createDirectories(data.resolve(ObjectStore.BUCKET));
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    ProcessBuilder builder =
        new ProcessBuilder(
                program().toString(),
                "server",
                "--quiet",
                "--certs-dir",
                folder.resolve("certs").toString(),
                "--address",
                "127.0.0.1:" + port,
                data.toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder
        .environment()
        .putAll(
            Map.of(
                "MINIO_ROOT_USER",
                ACCOUNT,
                "MINIO_ROOT_PASSWORD",
                ACCOUNT,
                "MINIO_BROWSER",
                "off",
                "MINIO_UPDATE",
                "off",
                "MINIO_CALLHOME_ENABLE",
                "off",
                "AWS_EC2_METADATA_DISABLED",
                "true"));
    minio = builder.start();
    Runtime.getRuntime().addShutdownHook(new Thread(minio::destroyForcibly));
    while (!isListening(port)) {
      if (minio.waitFor(100, TimeUnit.MILLISECONDS)) {
        throw new IOException("MinIO did not start. See " + log);
      }
    }
    proxy = new DelayingProxy(port);
  }

  private static Path program() throws IOException {
    String tools =
        System.getenv()
            .getOrDefault(
                "FLINK_DELTA_TOOLS", System.getProperty("user.home") + "/.cache/flink-delta");
    Path program = Path.of(tools, "bin", "minio");
    if (!Files.exists(program)) {
      throw new IOException(program + " is missing. Run .ci/install-servers.");
    }
    return program;
  }

  private static boolean isListening(int port) {
    try {
      new Socket(InetAddress.getLoopbackAddress(), port).close();
      return true;
    } catch (IOException notYet) {
      return false;
    }
  }

  public int port() {
    return proxy.port();
  }

  @Override
  public void close() throws IOException {
    proxy.close();
    minio.destroyForcibly().onExit().join();
  }
}
