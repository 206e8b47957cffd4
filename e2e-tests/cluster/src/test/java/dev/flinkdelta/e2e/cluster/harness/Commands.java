package dev.flinkdelta.e2e.cluster.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Runs commands as a user would. */
public final class Commands {
  private Commands() {}

  /** How a command ended, and what it printed. */
  public record Outcome(List<String> command, int exitCode, String output, String errors) {
    /** Returns the standard output, and fails unless the command succeeded. */
    public String success() {
      assertThat(exitCode).as("%s%n%s%s", String.join(" ", command), output, errors).isZero();
      return output;
    }
  }

  /** Returns the standard output of a command that must succeed. */
  public static String run(Path folder, String... command)
      throws IOException, InterruptedException {
    return attempt(folder, Map.of(), List.of(command)).success();
  }

  /** Runs a command to its end, with some more environment variables. */
  public static Outcome attempt(Path folder, Map<String, String> variables, List<String> command)
      throws IOException, InterruptedException {
    Path output = Files.createTempFile("command", ".out");
    Path errors = Files.createTempFile("command", ".err");
    Process process =
        builder(folder, variables, command)
            .redirectOutput(output.toFile())
            .redirectError(errors.toFile())
            .start();
    try {
      process.getOutputStream().close();
      int exitCode = process.waitFor();
      return new Outcome(command, exitCode, Files.readString(output), Files.readString(errors));
    } finally {
      process.destroyForcibly();
      Files.delete(output);
      Files.delete(errors);
    }
  }

  static ProcessBuilder builder(Path folder, Map<String, String> variables, List<String> command) {
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    Map<String, String> environment = builder.environment();
    // The developer's own accounts and clusters must not reach a test.
    environment.keySet().removeIf(key -> key.matches("(AWS|AZURE|HADOOP|FLINK)_.*"));
    environment.put("AWS_CONFIG_FILE", "/dev/null");
    environment.put("AWS_SHARED_CREDENTIALS_FILE", "/dev/null");
    environment.put("AWS_EC2_METADATA_DISABLED", "true");
    environment.merge("MAVEN_OPTS", " -XX:TieredStopAtLevel=1", String::concat);
    environment.remove("MAVEN_PROJECTBASEDIR");
    environment.putAll(variables);
    return builder;
  }
}
