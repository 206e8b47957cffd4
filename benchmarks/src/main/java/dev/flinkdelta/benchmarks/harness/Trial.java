package dev.flinkdelta.benchmarks.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import jdk.jfr.Configuration;
import jdk.jfr.Recording;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.function.RunnableWithException;
import org.apache.flink.util.function.ThrowingConsumer;

/** One run of one contender: its size, its folders and its figures. */
public final class Trial {
  private final Request request;
  private final Map<String, Double> figures = new LinkedHashMap<>();

  public Trial(Request request) throws IOException {
    this.request = request;
    cleanUp();
    Files.createDirectories(folder());
  }

  public String contender() {
    return request.contender();
  }

  public boolean isWarmUp() {
    return request.warmUp();
  }

  public long scaled(long size) {
    return Math.max(1, Math.round(size * request.scale()));
  }

  /** Returns a folder that is empty at the start of each run, and always has the same path. */
  public Path folder() {
    return Path.of(request.scratch(), "run");
  }

  /** Returns a folder that is filled once for the whole suite. */
  public Path fixture(String name, ThrowingConsumer<Path, Exception> fill) throws Exception {
    Path folder = Path.of(request.scratch(), name);
    Path done = Path.of(folder + ".done");
    if (!Files.exists(done)) {
      FileUtils.deleteDirectory(folder.toFile());
      fill.accept(Files.createDirectories(folder));
      Files.createFile(done);
    }
    return folder;
  }

  /** Returns a folder that lasts as long as the suite. */
  public Path scratch() {
    return Path.of(request.scratch());
  }

  public ObjectStore objectStore() {
    return new ObjectStore(this, request.storePort());
  }

  /** Measures work that has a fixed pace, and reports what it costs. */
  public void measureCost(long rows, RunnableWithException work) throws Exception {
    Meter.Usage usage = measure(work);
    report("rows/CPU s", rows / usage.cpuSeconds());
    report("allocated B/row", (double) usage.allocatedBytes() / rows);
    report("peak heap MB", usage.peakHeapBytes() / 1e6);
  }

  /** Measures work on some rows, and reports its rate and costs. */
  public void measureRate(long rows, RunnableWithException work) throws Exception {
    measureRate(
        () -> {
          work.run();
          return rows;
        });
  }

  /** Measures work that returns how many rows it got through. */
  public void measureRate(Callable<Long> work) throws Exception {
    AtomicLong done = new AtomicLong();
    Meter.Usage usage = measure(() -> done.set(work.call()));
    long rows = done.get();
    report("rows/s", rows / usage.seconds());
    report("CPU ns/row", usage.cpuSeconds() * 1e9 / rows);
    report("allocated B/row", (double) usage.allocatedBytes() / rows);
    report("peak heap MB", usage.peakHeapBytes() / 1e6);
  }

  /** Measures work, and reports its time and costs. */
  public void measureTime(RunnableWithException work) throws Exception {
    Meter.Usage usage = measure(work);
    report("ms", usage.seconds() * 1e3);
    report("CPU ms", usage.cpuSeconds() * 1e3);
    report("allocated MB", usage.allocatedBytes() / 1e6);
    report("peak heap MB", usage.peakHeapBytes() / 1e6);
  }

  /** Returns the milliseconds that some work takes. */
  public static double millis(RunnableWithException work) throws Exception {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e6;
  }

  /**
   * Reports a figure. More is better if its name ends in {@code /s} or {@code /CPU s}, and else
   * less.
   */
  public void report(String name, double value) {
    figures.put(name, value);
  }

  public static void verify(String what, Object actual, Object expected) {
    if (!Objects.equals(actual, expected)) {
      throw new IllegalStateException(
          "Wrong output: " + what + " is " + actual + ", not " + expected);
    }
  }

  public Map<String, Double> figures() {
    return figures;
  }

  public void cleanUp() throws IOException {
    FileUtils.deleteDirectory(folder().toFile());
  }

  private Meter.Usage measure(RunnableWithException work) throws Exception {
    if (request.recording().isEmpty()) {
      return Meter.measure(work);
    }
    try (Recording recording = new Recording(Configuration.getConfiguration("profile"))) {
      recording.start();
      Meter.Usage usage = Meter.measure(work);
      recording.dump(Path.of(request.recording()));
      return usage;
    }
  }
}
