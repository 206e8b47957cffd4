package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.txn.RetryPolicy;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.format.internal.process.ProcessConfiguration;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.rows.internal.index.OwnedKeys;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import dev.flinkdelta.rows.internal.index.WordBuffer;
import dev.flinkdelta.rows.internal.store.PagePool;
import java.io.IOException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import org.apache.flink.api.common.TaskInfoImpl;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/** Writers and a committer without a job, so that a test decides the order of every step. */
final class UpsertRig implements AutoCloseable {
  static final UpsertKey BY_ID = new UpsertKey(List.of("id"), null);
  static final UpsertKey BY_ID_AND_REVISION = new UpsertKey(List.of("id"), "revision");

  private static final int GROUPS = 12;

  /** A fold then holds about a dozen changes. */
  private static final int FOLD_BYTES = 4 << 10;

  /** What the writers gave at one barrier. */
  record Checkpoint(List<FileAction> files, List<byte[]> attachments) {}

  private final ItemTable table;
  private final UpsertKey key;
  private final List<UpsertWriter> writers = new ArrayList<>();
  private final Map<String, List<Gauge<?>>> gauges = new HashMap<>();
  private final KeptRejections rejections;
  private final boolean merges;

  /** By default so few pages that some rows are stored, and some are not. */
  private long storeBytes = 40 << 10;

  private long nanos;
  private PagePool pages;
  private UpsertCommitter committer;
  private IntUnaryOperator writerOfGroup = group -> group * writers.size() / GROUPS;

  UpsertRig(ItemTable table, UpsertKey key, int parallelism) throws IOException {
    this(table, key, parallelism, false, new KeptRejections(false));
  }

  UpsertRig(
      ItemTable table, UpsertKey key, int parallelism, boolean merges, KeptRejections rejections)
      throws IOException {
    this.merges = merges;
    this.rejections = rejections;
    this.table = table;
    this.key = key;
    restart(parallelism);
  }

  /** Loses all but the checkpoints that the test holds. */
  void restart(int parallelism) throws IOException {
    close();
    committer =
        new UpsertCommitter(
            table.log(), WriteOptions.DEFAULT, ZoneOffset.UTC, rejections, RetryPolicy.DEFAULT);
    Snapshot latest = table.log().latest();

    pages = new PagePool(ProcessConfiguration.temporaryDirectory(), storeBytes);
    for (int i = 0; i < parallelism; i++) {
      writers.add(
          new UpsertWriter(
              new UpsertWriter.Target(
                  table.ref(),
                  latest,
                  latest.metadata(),
                  ItemTable.ROW_TYPE,
                  WriteOptions.DEFAULT,
                  ZoneOffset.UTC),
              ItemTable.ROW_TYPE,
              key,
              merges,
              new UpsertWriter.Task(
                  new TaskInfoImpl("writer", GROUPS, i, parallelism, 0),
                  true,
                  () -> FOLD_BYTES,
                  () -> nanos,
                  pages,
                  rejections),
              null));
      writers
          .get(i)
          .register(
              new UnregisteredMetricsGroup() {
                @Override
                public <T, G extends Gauge<T>> G gauge(String name, G gauge) {
                  gauges.computeIfAbsent(name, absent -> new ArrayList<>()).add(gauge);
                  return gauge;
                }
              });
    }
  }

  void restart(int parallelism, long bytesToStore) throws IOException {
    storeBytes = bytesToStore;
    restart(parallelism);
  }

  void pass(Duration time) {
    nanos += time.toNanos();
  }

  void dealGroups(IntUnaryOperator toWriter) {
    writerOfGroup = toWriter;
  }

  /** Returns a metric of each writer. */
  List<Long> metric(String name) {
    return gauges.get(name).stream().map(gauge -> (Long) gauge.getValue()).toList();
  }

  UpsertWriter firstWriter() {
    return writers.get(0);
  }

  UpsertRig upsert(Item... items) throws IOException {
    for (Item item : items) {
      write(item.as(RowKind.INSERT));
    }
    return this;
  }

  UpsertRig delete(Item item) throws IOException {
    write(item.as(RowKind.DELETE));
    return this;
  }

  void write(RowData row) throws IOException {
    write(row, new BitSet());
  }

  void write(RowData row, BitSet absent) throws IOException {
    WordBuffer bytes = new WordBuffer();
    key.encoder(table.ref(), ItemTable.ROW_TYPE).encodeKey(row, bytes);
    int group = KeyGroupRangeAssignment.assignToKeyGroup(OwnedKeys.streamKey(bytes.hash()), GROUPS);
    UpsertWriter writer = writers.get(writerOfGroup.applyAsInt(group));
    if (merges) {
      writer.merge(row, absent);
    } else {
      writer.write(row, row.getRowKind() == RowKind.DELETE ? null : row);
    }
  }

  Checkpoint checkpoint() throws IOException {
    Checkpoint checkpoint = new Checkpoint(new ArrayList<>(), new ArrayList<>());
    for (UpsertWriter writer : writers) {
      UpsertWriter.Flushed flushed = writer.flush();
      checkpoint.files().addAll(flushed.files());
      checkpoint.attachments().addAll(flushed.attachments());
    }
    return checkpoint;
  }

  Commit commit() throws IOException {
    return commit(checkpoint());
  }

  /** Commits checkpoints as one version. */
  Commit commit(Checkpoint... checkpoints) throws IOException {
    return commit(table.log().latest(), List.of(checkpoints));
  }

  Commit commit(Snapshot read, List<Checkpoint> checkpoints) throws IOException {
    Transaction txn =
        Transaction.on(read)
            .operation("STREAMING UPDATE", Map.of())
            .retries(new RetryPolicy(100, Duration.ZERO, Duration.ZERO, Duration.ofMinutes(2)));
    committer.stage(
        txn,
        read.metadata(),
        checkpoints.stream().flatMap(it -> it.files().stream()).toList(),
        checkpoints.stream().flatMap(it -> it.attachments().stream()).toList());
    Commit commit = txn.commit().commit();
    committer.landed(commit);
    return commit;
  }

  @Override
  public void close() throws IOException {
    if (committer != null) {
      committer.close();
      pages.close();
    }
    for (UpsertWriter writer : writers) {
      writer.close();
    }
    writers.clear();
    gauges.clear();
  }
}
