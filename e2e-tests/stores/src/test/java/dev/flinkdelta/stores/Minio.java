package dev.flinkdelta.stores;

import dev.flinkdelta.e2e.servers.Ports;
import dev.flinkdelta.e2e.servers.Program;
import dev.flinkdelta.e2e.servers.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A MinIO server with the bucket {@code lake}. */
public final class Minio implements Store {
  public static final String ACCESS_KEY = "flink-delta";
  public static final String SECRET_KEY = "test-secret-key";

  private final int port = Ports.free();
  private final Server server;

  public Minio(Path folder) throws IOException, InterruptedException {
    Path data = Files.createDirectories(folder.resolve("data/lake")).getParent();
    List<String> command =
        List.of(
            "minio",
            "server",
            "--quiet",
            "--certs-dir",
            folder.resolve("certs").toString(),
            "--address",
            "127.0.0.1:" + port,
            data.toString());
    Map<String, String> environment =
        Map.of(
            "MINIO_ROOT_USER",
            ACCESS_KEY,
            "MINIO_ROOT_PASSWORD",
            SECRET_KEY,
            "MINIO_BROWSER",
            "off",
            "MINIO_CALLHOME_ENABLE",
            "off");
    server =
        Server.start(
                new Program(
                    "minio/minio:RELEASE.2025-01-20T14-49-07Z",
                    command,
                    environment,
                    folder.resolve("minio.log")))
            .awaitPort(port);
  }

  public int port() {
    return port;
  }

  @Override
  public String root() {
    return "s3a://lake";
  }

  @Override
  public Map<String, String> options() {
    return options(port);
  }

  /** Returns the options that reach the server through a proxy on another port. */
  public Map<String, String> options(int through) {
    return Map.of(
        "fs.s3a.endpoint",
        "http://127.0.0.1:" + through,
        "fs.s3a.endpoint.region",
        "us-east-1",
        "fs.s3a.path.style.access",
        "true",
        "fs.s3a.access.key",
        ACCESS_KEY,
        "fs.s3a.secret.key",
        SECRET_KEY);
  }

  @Override
  public void close() {
    server.close();
  }
}
