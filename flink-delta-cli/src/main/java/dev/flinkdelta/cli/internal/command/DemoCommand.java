package dev.flinkdelta.cli.internal.command;

import dev.flinkdelta.cli.internal.demo.Demo;
import dev.flinkdelta.cli.internal.output.Console;
import dev.flinkdelta.core.DeltaException;
import java.nio.file.Files;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    description = "Streams events into a table through a crash, and shows that each arrives once.")
final class DemoCommand implements Callable<Integer> {
  private static final int MIN_EVENTS = 1000;
  private static final int MAX_EVENTS = 2_000_000;

  private final Console console;

  @Option(
      names = {"-w", "--warehouse"},
      paramLabel = "DIR",
      description = "Where to leave the table. Default: a new temporary folder.")
  @Nullable String warehouse;

  @Option(names = "--events", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
  int events = 200_000;

  DemoCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws Exception {
    if (events < MIN_EVENTS || events > MAX_EVENTS) {
      throw new DeltaException("--events must be from " + MIN_EVENTS + " to " + MAX_EVENTS + ".");
    }
    String folder =
        warehouse != null
            ? Sessions.location(warehouse)
            : Files.createTempDirectory("flink-delta-demo-").toString();
    return Sessions.run(
        Map.of("warehouse", folder),
        (session, cluster) -> {
          new Demo(session, console, events).run(folder);
          return 0;
        });
  }
}
