package dev.flinkdelta.benchmarks.workloads;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkdelta.benchmarks.harness.WorkerProcess;
import java.io.File;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The end-to-end tests' Spark, on two threads, with the optimizations back on that they turn off.
 */
final class SparkProcess {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final List<String> SETTINGS =
      List.of(
          "SET spark.sql.codegen.wholeStage = true",
          "SET spark.sql.adaptive.enabled = true",
          "SET spark.sql.shuffle.partitions = 2");

  private SparkProcess() {}

  /** Runs statements in the Spark that keeps its socket in a folder. */
  static void sql(Path home, String... statements) throws IOException {
    List<String> all = new ArrayList<>(SETTINGS);
    all.addAll(List.of(statements));
    try (SocketChannel spark =
        SocketChannel.open(UnixDomainSocketAddress.of(home.resolve("socket")))) {
      Channels.newOutputStream(spark)
          .write(JSON.writeValueAsBytes(Map.of("call", "spark.sql", "args", all)));
      spark.shutdownOutput();
      JsonNode reply = JSON.readTree(Channels.newInputStream(spark).readAllBytes());
      if (!reply.has("rows")) {
        throw new IOException("Spark failed: " + reply.path("error").asText());
      }
    }
  }

  /** Starts a Spark that ends with this JVM. */
  static void start(Path home) throws IOException, InterruptedException {
    Path target = Path.of(System.getProperty("project.root"), "e2e-tests", "engines", "target");
    List<String> command = WorkerProcess.javaCommand(2048);
    command.addAll(
        List.of(
            "-cp",
            target.resolve("classes")
                + File.pathSeparator
                + Files.readString(target.resolve("classpath.txt")),
            "dev.flinkdelta.e2e.engines.EngineServer",
            home.resolve("socket").toString()));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    Process process = builder.start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
    while (!Files.exists(home.resolve("socket"))) {
      if (!process.isAlive()) {
        throw new IOException("Spark did not start");
      }
      Thread.sleep(50);
    }
  }
}
