package dev.flinkdelta.benchmarks.harness;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.util.function.RunnableWithException;
import org.apache.flink.util.function.ThrowingConsumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;

/** A run's view of the suite's {@link ObjectStoreServer}. */
public final class ObjectStore {
  static final String BUCKET = "lake";

  private static final String ROOT = "s3a://" + BUCKET + "/";

  private final Trial trial;
  private final int port;

  ObjectStore(Trial trial, int port) {
    this.trial = trial;
    this.port = port;
    // core-site.xml refers to this.
    System.setProperty("benchmarks.store.port", Integer.toString(port));
  }

  /** Lends an unused location, and deletes what is in it afterwards. */
  public void withFolder(ThrowingConsumer<String, Exception> work) throws Exception {
    String folder = ROOT + "run-" + UUID.randomUUID();
    work.accept(folder);
    files().delete(new Path(folder), true);
  }

  /** Returns a location that is filled once for the whole suite. */
  public String fixture(String name, ThrowingConsumer<String, Exception> fill) throws Exception {
    java.nio.file.Path note =
        trial.fixture(
            "stored-" + name,
            local -> {
              String folder = ROOT + name + "-" + UUID.randomUUID();
              fill.accept(folder);
              Files.writeString(local.resolve("location"), folder);
            });
    return Files.readString(note.resolve("location"));
  }

  public void upload(java.nio.file.Path folder, String target) throws IOException {
    FileUtil.copy(folder.toFile(), files(), new Path(target), false, new Configuration());
  }

  /** Delays the store's requests during some work, and reports how many there were. */
  public void delayed(RunnableWithException work) throws Exception {
    startDelay();
    Map<String, Long> counts;
    try {
      work.run();
    } finally {
      counts = ask(DelayingProxy.STOP);
    }
    trial.report("requests", (double) counts.values().stream().mapToLong(count -> count).sum());
    counts.forEach((kind, count) -> trial.report(kind, count.doubleValue()));
  }

  /** Returns the milliseconds that some work takes with delayed requests. */
  public double delayedMillis(RunnableWithException work) throws Exception {
    startDelay();
    try {
      return Trial.millis(work);
    } finally {
      ask(DelayingProxy.STOP);
    }
  }

  private void startDelay() throws IOException {
    // A warm-up would only take longer.
    if (!trial.isWarmUp()) {
      ask(DelayingProxy.START);
    }
  }

  private Map<String, Long> ask(String path) throws IOException {
    try (InputStream in = URI.create("http://127.0.0.1:" + port + path).toURL().openStream()) {
      return new ObjectMapper().readValue(in, new TypeReference<LinkedHashMap<String, Long>>() {});
    }
  }

  private static FileSystem files() throws IOException {
    return FileSystem.get(URI.create(ROOT), new Configuration());
  }
}
