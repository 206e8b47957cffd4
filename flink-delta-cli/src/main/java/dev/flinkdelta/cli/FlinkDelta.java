package dev.flinkdelta.cli;

import dev.flinkdelta.cli.internal.command.RootCommand;
import dev.flinkdelta.cli.internal.output.Console;

/** The {@code flink-delta} command. */
public final class FlinkDelta {
  private FlinkDelta() {}

  public static void main(String[] args) {
    Console console = Console.ofProcess();
    // Only results belong on standard output, whatever a library or the print connector thinks.
    System.setOut(System.err);
    System.exit(RootCommand.run(console, args));
  }
}
