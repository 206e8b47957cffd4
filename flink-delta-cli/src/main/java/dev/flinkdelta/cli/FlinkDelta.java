package dev.flinkdelta.cli;

import dev.flinkdelta.cli.internal.command.RootCommand;
import dev.flinkdelta.cli.internal.output.Console;
import org.apache.flink.annotation.Public;

/** The {@code flink-delta} command. */
@Public
public final class FlinkDelta {
  private FlinkDelta() {}

  /**
   * Runs the command, and then exits the JVM with the command's status, which is 0 on success.
   *
   * @param args a subcommand and its arguments; {@code --help} lists the subcommands
   */
  public static void main(String[] args) {
    Console console = Console.ofProcess();
    // Only results belong on standard output, whatever a library or the print connector thinks.
    System.setOut(System.err);
    System.exit(RootCommand.run(console, args));
  }
}
