package dev.flinkdelta.benchmarks.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A contender's own JVM, so that no other shapes its compiled code or fills its heap. */
public final class WorkerProcess implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final long SECONDS_AT_SCALE_ONE = 900;

  private final Process process;
  private final BufferedReader replies;

  public WorkerProcess(Class<?> main, int heapMegabytes, Path scratch, Path log)
      throws IOException {
    List<String> command = javaCommand(heapMegabytes);
    command.addAll(
        List.of(
            "-XX:+ExitOnOutOfMemoryError",
            // Accurate profiles, at no cost in speed.
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:+DebugNonSafepoints",
            // Replies use the standard output. With no level set, JFR would log each event.
            "-Xlog:disable",
            "-Xlog:all=error:stderr",
            "-Djava.io.tmpdir=" + scratch,
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
            "-Dproject.root=" + System.getProperty("project.root"),
            "-cp",
            System.getProperty("java.class.path"),
            main.getName()));
    ProcessBuilder builder = new ProcessBuilder(command).redirectError(log.toFile());
    builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    process = builder.start();
    replies = process.inputReader(UTF_8);
  }

  /** Returns the start of a command that runs a JVM like a TaskManager's. */
  public static List<String> javaCommand(int heapMegabytes) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xms" + heapMegabytes + "m",
                "-Xmx" + heapMegabytes + "m",
                "-XX:+UseG1GC",
                // As in a JVM that has run for a while.
                "-XX:+AlwaysPreTouch",
                "-Duser.timezone=UTC"));
    for (String name :
        List.of(
            "java.lang",
            "java.lang.invoke",
            "java.net",
            "java.nio",
            "java.util",
            "java.util.concurrent",
            "sun.nio.ch",
            "sun.util.calendar")) {
      command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED");
    }
    return command;
  }

  /** Returns a run's figures, or throws with the reason that it gave none. */
  public Map<String, Double> run(Request request) throws IOException {
    process.getOutputStream().write((JSON.writeValueAsString(request) + "\n").getBytes(UTF_8));
    process.getOutputStream().flush();
    long limit = Math.round(SECONDS_AT_SCALE_ONE * Math.max(1, request.scale()));
    CompletableFuture<Void> watchdog =
        CompletableFuture.runAsync(
            this::close, CompletableFuture.delayedExecutor(limit, TimeUnit.SECONDS));
    String reply = replies.readLine();
    watchdog.cancel(false);
    if (reply == null) {
      throw new IOException("Its JVM died, or gave no answer in " + limit + " s");
    } else if (!reply.startsWith("{")) {
      throw new IOException(reply);
    }
    return JSON.readValue(reply, new TypeReference<Map<String, Double>>() {});
  }

  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroy);
    process.destroy();
    process.onExit().completeOnTimeout(process, 10, TimeUnit.SECONDS).join().destroyForcibly();
  }
}
