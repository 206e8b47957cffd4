package dev.flinkdelta.source.internal.lookup;

import dev.flinkdelta.rows.internal.index.RowKey;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.FunctionContext;

/** A task's copy of a table, or of its share of one. Any thread may look rows up in it. */
final class LocalTable implements AutoCloseable {
  private final LookupKeys probeKeys;
  private final LookupKeys rowKeys;
  private final CurrentVersion current;
  private final UnstoredRows unstored;
  private final Follower follower;

  LocalTable(LookupSpec spec, KeyShare share, Duration wideShareKept) {
    this.probeKeys = spec.probeKeys();
    this.rowKeys = spec.rowKeys();
    this.current = new CurrentVersion(share, wideShareKept);
    this.unstored = new UnstoredRows(spec);
    this.follower = new Follower(spec, current);
  }

  /** Returns the table of a task, loaded. */
  static LocalTable open(LookupSpec spec, FunctionContext context) throws IOException {
    KeyShare share = spec.shuffled() ? KeyShare.ofShuffled(context) : KeyShare.ALL;
    LocalTable table = new LocalTable(spec, share, CurrentVersion.WIDE_SHARE_KEPT);
    table.load(context.getMetricGroup());
    return table;
  }

  /** Returns when the first version is held. If that fails, the table is closed. */
  void load(MetricGroup metrics) throws IOException {
    metrics.gauge("numCachedRecords", () -> current.peek().liveRows());
    metrics.gauge("cachedVersion", () -> current.peek().version());
    metrics.gauge("indexBytes", () -> current.peek().indexBytes());
    metrics.gauge("rowStoreBytes", follower::storedBytes);
    metrics.gauge("rowStoreMisses", unstored::misses);
    long began = System.nanoTime();
    follower.start();
    try {
      current.awaitFirst();
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
    long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began);
    metrics.gauge("warmUpMillis", () -> millis);
  }

  /** Encodes the values that Flink asks with. Returns false if no row can match them. */
  boolean encode(RowData values, RowKey into) {
    return probeKeys.encode(values, into);
  }

  KeyRows find(RowKey key) throws IOException {
    return new KeyRows(current, unstored, rowKeys, key);
  }

  /** Tells whether a lookup is unlikely to wait for anything but the local disk. */
  boolean isLocal(RowKey key) {
    return follower.hasStoredAll() && current.peek().share().contains(key.hash);
  }

  @Override
  public void close() {
    follower.close();
    unstored.close();
  }
}
