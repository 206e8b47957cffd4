package dev.flinkdelta.benchmarks;

import dev.flinkdelta.benchmarks.harness.Chart;
import dev.flinkdelta.benchmarks.harness.ObjectStoreServer;
import dev.flinkdelta.benchmarks.harness.Report;
import dev.flinkdelta.benchmarks.harness.Request;
import dev.flinkdelta.benchmarks.harness.Series;
import dev.flinkdelta.benchmarks.harness.WorkerProcess;
import dev.flinkdelta.benchmarks.harness.Workload;
import dev.flinkdelta.benchmarks.workloads.Workloads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs workloads: each contender in its own JVM, warmed up, then in turns. */
@Command(
    name = "./benchmarks/run",
    showDefaultValues = true,
    description =
        "Measures this connector beside its peers. `jmh [JMH options]` runs the microbenchmarks.")
public final class Suite implements Callable<Integer> {
  @Parameters(
      paramLabel = "WORKLOAD[:SCALE[:REPEATS]]",
      description = "Names, or their beginnings. By default, all.")
  List<String> names = new ArrayList<>();

  @Option(names = "--scale", description = "Multiplies each workload's size.")
  double scale = 1;

  @Option(names = "--repeats", description = "Measured runs of each contender.")
  int repeats = 3;

  @Option(names = "--only", split = ",", description = "Runs only these contenders.")
  List<String> only = new ArrayList<>();

  @Option(names = "--out", description = "Where results.json and chart.svg are kept up to date.")
  Path out = Path.of(System.getProperty("project.root"), "benchmarks", "target", "results");

  @Option(names = "--tables", description = "Keeps the loaded tables here, for later runs.")
  @Nullable Path tables;

  @Option(names = "--profile", description = "Saves a JFR recording of each contender's last run.")
  boolean profile;

  @Option(names = "--help", usageHelp = true, description = "Shows this text.")
  boolean help;

  private final Map<String, WorkerProcess> workers = new HashMap<>();
  private @Nullable ObjectStoreServer store;

  private record Choice(Workload workload, double scale, int repeats) {}

  public static void main(String[] args) throws IOException {
    if (args.length > 0 && args[0].equals("jmh")) {
      org.openjdk.jmh.Main.main(List.of(args).subList(1, args.length).toArray(String[]::new));
      return;
    }
    CommandLine command = new CommandLine(new Suite());
    command
        .getCommandSpec()
        .usageMessage()
        .footerHeading("Workloads:%n")
        .footer(Workloads.all().stream().map(w -> "  " + w.name()).toArray(String[]::new));
    System.exit(command.execute(args));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    List<Choice> choices = new ArrayList<>();
    try {
      (names.isEmpty() ? List.of("") : names).forEach(name -> choices.addAll(choose(name)));
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage() + ". --help lists the workloads and options.");
      return 2;
    }
    Files.createDirectories(out);
    Path scratch =
        tables == null ? temporaryFolder() : Files.createDirectories(tables.toAbsolutePath());
    Report report = Report.load(out.resolve("results.json"));
    boolean failed = false;
    try {
      for (Choice choice : choices) {
        if (store == null && choice.workload.needsObjectStore()) {
          store = new ObjectStoreServer(scratch.resolve("minio"), out.resolve("minio.log"));
        }
        List<Series> results = run(choice, scratch);
        failed |= results.stream().anyMatch(Series::failed);
        System.out.println(report.add(choice.workload, choice.scale, results));
        report.save();
        Files.writeString(out.resolve("chart.svg"), Chart.draw(report));
      }
    } finally {
      workers.values().forEach(WorkerProcess::close);
      if (store != null) {
        store.close();
      }
    }
    System.err.println("Results, chart and logs are in " + out);
    return failed ? 1 : 0;
  }

  private static Path temporaryFolder() throws IOException {
    Path folder = Files.createTempDirectory("flink-delta-benchmarks");
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> FileUtils.deleteDirectoryQuietly(folder.toFile())));
    return folder;
  }

  private List<Choice> choose(String text) {
    String[] parts = text.split(":", -1);
    double size = parts.length > 1 ? Double.parseDouble(parts[1]) : scale;
    int runs = parts.length > 2 ? Integer.parseInt(parts[2]) : repeats;
    if (!(size > 0) || runs < 1) {
      throw new IllegalArgumentException("The scale and the repeats must be above 0");
    }
    List<Choice> chosen =
        Workloads.all().stream()
            .filter(workload -> workload.name().startsWith(parts[0]))
            .map(workload -> new Choice(workload, size, runs))
            .toList();
    if (chosen.isEmpty()) {
      throw new IllegalArgumentException("No workload's name begins with '" + parts[0] + "'");
    }
    return chosen;
  }

  private List<Series> run(Choice choice, Path scratch) throws IOException {
    List<Series> results =
        choice.workload.contenders().stream()
            .filter(contender -> only.isEmpty() || only.contains(contender))
            .map(Series::new)
            .toList();
    List<Series> order = new ArrayList<>(results);
    for (int round = 0; round <= choice.repeats; round++) {
      for (Series series : order) {
        if (!series.failed()) {
          runOnce(choice, series, round, scratch);
        }
      }
      // Nobody always follows the same rival, whose writes the disk may still be busy with.
      Collections.reverse(order);
    }
    return results;
  }

  private void runOnce(Choice choice, Series series, int round, Path scratch) throws IOException {
    Workload workload = choice.workload;
    String key = series.contender() + "-" + workload.heapMegabytes();
    WorkerProcess worker = workers.get(key);
    if (worker == null) {
      worker =
          new WorkerProcess(
              Worker.class, workload.heapMegabytes(), scratch, out.resolve(key + ".log"));
      workers.put(key, worker);
    }
    boolean warmUp = round == 0;
    String name = workload.name() + "-" + series.contender();
    long start = System.nanoTime();
    try {
      Map<String, Double> figures =
          worker.run(
              new Request(
                  workload.name(),
                  series.contender(),
                  warmUp ? Math.min(1, choice.scale) * workload.warmUpScale() : choice.scale,
                  warmUp,
                  scratch.toString(),
                  profile && !warmUp ? out.resolve(name + ".jfr").toString() : "",
                  store == null ? 0 : store.port()));
      if (!warmUp) {
        series.add(figures);
      }
    } catch (IOException e) {
      series.fail(String.valueOf(e.getMessage()));
      workers.remove(key);
      worker.close();
    }
    System.err.printf(
        "%s, %s: %s after %.1f s%n",
        name,
        warmUp ? "warm-up" : "run " + round,
        series.failed() ? "failed" : "done",
        (System.nanoTime() - start) / 1e9);
  }
}
