package dev.flinkdelta.e2e.servers;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.StandardCharsets;

/** A child process, which ends with this JVM at the latest. */
final class ProcessServer implements Server {
  private final Program program;
  private final Process process;

  ProcessServer(Program program) throws IOException {
    this.program = program;
    ProcessBuilder builder =
        new ProcessBuilder(program.localCommand())
            .directory(program.folder().toFile())
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(program.log().toFile()));
    // The developer's own accounts and clusters must not reach a test.
    builder.environment().keySet().removeIf(key -> key.matches("(AWS|AZURE|HADOOP|FLINK)_.*"));
    builder.environment().putAll(program.environment());
    process = builder.start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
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
        new ProcessBuilder(Program.jdk("jcmd").toString(), Long.toString(process.pid()), command)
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
