package dev.flinkdelta.e2e.servers;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A child process, which ends with this JVM at the latest. */
final class ProcessServer implements Server {
  private final Program program;
  private final Process process;

  ProcessServer(Program program) throws IOException {
    this.program = program;
    List<String> command = new ArrayList<>(program.command());
    String name = command.get(0);
    command.set(0, name.equals("java") ? jdk(name) : Tools.path("bin/" + name).toString());
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(program.folder().toFile())
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(program.log().toFile()));
    // The developer's own accounts and clusters must not reach a test.
    builder.environment().keySet().removeIf(key -> key.matches("(AWS|AZURE|HADOOP|FLINK)_.*"));
    builder.environment().putAll(program.environment());
    process = builder.start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
  }

  private static String jdk(String tool) {
    return Path.of(System.getProperty("java.home"), "bin", tool).toString();
  }

  @Override
  public Program program() {
    return program;
  }

  @Override
  public boolean isAlive() {
    return process.isAlive();
  }

  @Override
  public String jcmd(String command) throws IOException, InterruptedException {
    Process jcmd =
        new ProcessBuilder(jdk("jcmd"), Long.toString(process.pid()), command)
            .redirectErrorStream(true)
            .start();
    String output = new String(jcmd.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (jcmd.waitFor() != 0) {
      throw new IOException("jcmd failed: " + output);
    }
    return output;
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
