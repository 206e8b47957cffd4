package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.format.internal.process.ProcessConfiguration;
import dev.flinkdelta.rows.internal.files.QuietPause;
import dev.flinkdelta.rows.internal.index.OwnedKeys;
import dev.flinkdelta.rows.internal.index.TableIndex;
import dev.flinkdelta.rows.internal.index.TableKeys;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/** One writer's key index, and the version that it has reached. It outlasts a change of schema. */
final class WriterIndex implements Closeable {
  private final TableRef table;
  private final String fingerprint;
  private final OwnedKeys owned;
  private final boolean knowsAllRows;
  private final QuietPause pause;
  private TableKeys keys;
  private volatile TableIndex index;
  private @Nullable Snapshot snapshot;
  private final long buildMillis;

  /**
   * Reads the key columns of this subtask's share of the table.
   *
   * @param snapshot null to begin with no rows, and never to look at the table
   * @param first whether no earlier writer of this job can have had the subtask's keys
   */
  WriterIndex(
      TableRef table,
      @Nullable Snapshot snapshot,
      TableKeys keys,
      UpsertWriter.Task task,
      boolean first)
      throws IOException {
    this.table = table;
    this.snapshot = snapshot;
    this.knowsAllRows = snapshot == null && first;
    this.pause = new QuietPause(task.nanos());
    this.keys = keys;
    this.fingerprint = fingerprintOf(keys);
    this.owned = new OwnedKeys(task.info(), keys.fingerprint());
    long start = System.nanoTime();
    this.index = build();
    this.buildMillis = Duration.ofNanos(System.nanoTime() - start).toMillis();
  }

  private TableIndex build() throws IOException {
    TableIndex built =
        new TableIndex(table.log(), keys, owned, ProcessConfiguration.temporaryDirectory());
    try {
      if (snapshot != null) {
        built.advanceTo(snapshot);
      }
      return built;
    } catch (IOException | RuntimeException e) {
      built.close();
      throw e;
    }
  }

  void register(MetricGroup metrics) {
    metrics.gauge("indexRebuildMillis", () -> buildMillis);
    metrics.gauge("indexKeys", () -> index.keys().size());
    metrics.gauge("indexBytes", () -> index.keys().bytes());
  }

  TableIndex index() {
    return index;
  }

  /** Tells whether the commit can meet no other rows of these keys, as in a batch overwrite. */
  boolean knowsAllRows() {
    return knowsAllRows;
  }

  OwnedKeys owned() {
    return owned;
  }

  @Nullable Snapshot snapshot() {
    return snapshot;
  }

  /** Goes on under another schema, unless that encodes keys in another way. */
  boolean adopt(TableKeys other) {
    if (!fingerprint.equals(fingerprintOf(other))) {
      return false;
    }
    keys = other;
    index.readWith(other);
    return true;
  }

  private static String fingerprintOf(TableKeys keys) {
    return keys.fingerprint() + keys.orderedFingerprint();
  }

  /** Reads the log, and the keys of the files that others have added. */
  void advance() throws IOException {
    if (snapshot != null) {
      Snapshot latest = snapshot.log().advance(snapshot);
      TableKeys.checkUpsertable(table, latest.metadata());
      index.advanceTo(latest);
      pause.looked(latest.version() != snapshot.version());
      snapshot = latest;
    }
  }

  /** Tells whether a writer without changes should {@link #advance} all the same. */
  boolean isLookDue() {
    return pause.isOver();
  }

  /**
   * Starts over with all the table's keys, and without this writer's files that have not landed.
   */
  void coverAllKeys() throws IOException {
    owned.expectAll();
    TableIndex old = index;
    index = build();
    old.close();
  }

  @Override
  public void close() throws IOException {
    index.close();
  }
}
