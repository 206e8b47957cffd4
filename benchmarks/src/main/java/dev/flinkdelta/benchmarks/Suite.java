package dev.flinkdelta.benchmarks;

import dev.flinkdelta.benchmarks.harness.Chart;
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
  @Parameters(paramLabel = "WORKLOAD", description = "Names, or their beginnings. By default, all.")
  List<String> names = new ArrayList<>();

  @Option(names = "--scale", description = "Multiplies each workload's size.")
  double scale = 1;

  @Option(names = "--repeats", description = "Measured runs of each contender.")
  int repeats = 3;

  @Option(names = "--only", split = ",", description = "Runs only these contenders.")
  List<String> only = new ArrayList<>();

  @Option(names = "--out", description = "Where results.json and chart.svg are kept up to date.")
  Path out = Path.of(System.getProperty("project.root"), "benchmarks", "target", "results");

  @Option(names = "--profile", description = "Saves a JFR recording of each contender's last run.")
  boolean profile;

  @Option(names = "--help", usageHelp = true, description = "Shows this text.")
  boolean help;

  private final Map<String, WorkerProcess> workers = new HashMap<>();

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
  public Integer call() throws IOException {
    for (String name : names) {
      if (Workloads.all().stream().noneMatch(workload -> workload.name().startsWith(name))) {
        System.err.println("No workload's name begins with '" + name + "'. --help lists them.");
        return 2;
      }
    }
    if (!(scale > 0) || repeats < 1) {
      System.err.println("--scale and --repeats must be above 0.");
      return 2;
    }
    Files.createDirectories(out);
    Path scratch = Files.createTempDirectory("flink-delta-benchmarks");
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> FileUtils.deleteDirectoryQuietly(scratch.toFile())));
    Report report = Report.load(out.resolve("results.json"));
    boolean failed = false;
    try {
      for (Workload workload : Workloads.all()) {
        if (names.isEmpty() || names.stream().anyMatch(workload.name()::startsWith)) {
          List<Series> results = run(workload, scratch);
          failed |= results.stream().anyMatch(Series::failed);
          System.out.println(report.add(workload, scale, results));
          report.save();
          Files.writeString(out.resolve("chart.svg"), Chart.draw(report));
        }
      }
    } finally {
      workers.values().forEach(WorkerProcess::close);
    }
    System.err.println("Results, chart and logs are in " + out);
    return failed ? 1 : 0;
  }

  private List<Series> run(Workload workload, Path scratch) throws IOException {
    List<Series> results =
        workload.contenders().stream()
            .filter(contender -> only.isEmpty() || only.contains(contender))
            .map(Series::new)
            .toList();
    List<Series> order = new ArrayList<>(results);
    for (int round = 0; round <= repeats; round++) {
      for (Series series : order) {
        if (!series.failed()) {
          runOnce(workload, series, round, scratch);
        }
      }
      // Nobody always follows the same rival, whose writes the disk may still be busy with.
      Collections.reverse(order);
    }
    return results;
  }

  private void runOnce(Workload workload, Series series, int round, Path scratch)
      throws IOException {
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
                  warmUp ? scale * workload.warmUpScale() : scale,
                  warmUp,
                  scratch.toString(),
                  profile && !warmUp ? out.resolve(name + ".jfr").toString() : ""));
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
