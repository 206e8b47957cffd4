package dev.flinkdelta.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.cli.internal.command.RootCommand;
import dev.flinkdelta.cli.internal.output.Console;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.List;

/** One run of the command, in this JVM. */
record Run(int exit, String out, String err) {

  static Run of(String... args) {
    return withInput("", args);
  }

  static Run withInput(String input, String... args) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Console console = new Console(new ByteArrayInputStream(input.getBytes(UTF_8)), out, err, false);
    int exit = RootCommand.run(console, args);
    return new Run(exit, out.toString(UTF_8), err.toString(UTF_8));
  }

  /** Returns the lines of a run that must have succeeded. */
  List<String> lines() {
    assertThat(exit).as(err).isZero();
    return out.lines().toList();
  }

  /** Returns the error of a run that must have failed, in at most two lines. */
  String error() {
    assertThat(exit).as(out).isOne();
    assertThat(err.lines()).hasSizeBetween(1, 2);
    return err;
  }

  /** Prepares the command in a JVM of its own, which ends if it runs out of the given heap. */
  static ProcessBuilder inOwnJvm(String heap, String... arguments) {
    ProcessBuilder builder =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-Xmx" + heap,
            "-XX:+ExitOnOutOfMemoryError",
            "-cp",
            System.getProperty("java.class.path"),
            FlinkDelta.class.getName());
    builder.command().addAll(List.of(arguments));
    return builder;
  }
}
