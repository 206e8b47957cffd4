package dev.flinkdelta.e2e.cluster.harness;

import dev.flinkdelta.e2e.cluster.harness.Commands.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The {@code flink-delta} command of the distribution archive. */
public final class Distribution {
  private static Path script;

  private Distribution() {}

  /** Unpacks the archive into a folder, and returns its command. */
  public static Path unpack(Path folder) throws IOException, InterruptedException {
    String name = "flink-delta-" + Checkout.VERSION;
    Path archive = Checkout.ROOT.resolve("distribution/target/" + name + ".tar.gz");
    Commands.run(folder, "tar", "-xzf", archive.toString());
    return folder.resolve(name).resolve("flink-delta");
  }

  /** Runs the command in a folder, with some more environment variables. */
  public static Outcome run(Path folder, Map<String, String> variables, String... arguments)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(script().toString()));
    command.addAll(List.of(arguments));
    Map<String, String> environment = new HashMap<>(variables);
    String trust = String.join(" ", Shared.certificate().jvmOptions());
    environment.put("FLINK_DELTA_OPTS", "-XX:TieredStopAtLevel=1 " + trust);
    return Commands.attempt(folder, environment, command);
  }

  private static synchronized Path script() throws IOException, InterruptedException {
    if (script == null) {
      script = unpack(Checkout.serverFolder("distribution"));
    }
    return script;
  }
}
