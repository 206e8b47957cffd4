package dev.flinkdelta.cli.internal.command;

import dev.flinkdelta.cli.internal.output.Console;
import dev.flinkdelta.cli.internal.output.ErrorText;
import java.io.PrintWriter;
import java.io.StringWriter;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** Parses the command line, runs a subcommand, and turns its failure into an exit code. */
@Command(
    name = "flink-delta",
    description = "Delta Lake for Apache Flink, on an embedded cluster.",
    versionProvider = RootCommand.Version.class,
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT)
public final class RootCommand {
  static final int FAILED = 1;

  @Option(
      names = {"-v", "--verbose"},
      description = "Adds the stack trace to an error.",
      scope = ScopeType.INHERIT)
  private boolean verbose;

  private RootCommand() {}

  /** Returns 0 for success, 1 for a failure and 2 for a wrong command line. */
  public static int run(Console console, String... args) {
    RootCommand root = new RootCommand();
    StringWriter help = new StringWriter();
    StringWriter usageError = new StringWriter();
    int exit =
        new CommandLine(root)
            .addSubcommand(new DemoCommand(console))
            .addSubcommand(new SqlCommand(console, root))
            .addSubcommand(new InspectCommand(console))
            .addSubcommand(new ShareCommand(console))
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setOut(new PrintWriter(help))
            .setErr(new PrintWriter(usageError))
            .setExecutionExceptionHandler(
                (failure, command, parsed) -> {
                  console.note("Error: " + root.describe(failure));
                  return FAILED;
                })
            .execute(args.length == 0 ? new String[] {"--help"} : args);
    if (!help.toString().isEmpty()) {
      console.print(help.toString().stripTrailing());
    }
    if (!usageError.toString().isEmpty()) {
      console.note(usageError.toString().stripTrailing());
    }
    return exit;
  }

  String describe(Throwable failure) {
    return ErrorText.of(failure, verbose);
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"flink-delta " + Version.class.getPackage().getImplementationVersion()};
    }
  }
}
