package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.storage.TableRef;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.write.TableFileWriter;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.sink.internal.files.KeyRange;
import dev.flinkdelta.sink.internal.files.LiveFile;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Preconditions;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Turns one subtask's changes into a batch for each checkpoint. It has no state to checkpoint.
 *
 * <p>The table is read once for each batch, before its first change is resolved, so one {@link
 * Coverage} holds for the whole batch. Batches must be committed in order, and none left out.
 */
public final class UpsertWriter implements Closeable {
  private static final long MAX_FOLD_BYTES = 32 << 20;

  /** A batch's files, and what {@link UpsertCommitter} needs besides. Both may be empty. */
  public record Flushed(List<FileAction> files, List<byte[]> attachments) {}

  private final TableRef table;
  private final UpsertKey upsertKey;
  private final Metadata metadata;
  private final StructType schemaAtStart;
  private final WriteOptions options;
  private final KeyEncoder encoder;
  private final NullKeys nullKeys;
  private final RowDataSerializer serializer;
  private final TableKeys tableKeys;
  private final OwnedKeys owned;
  private final TableIndex index;
  private final BatchWriter batch;
  private final FoldBuffer folds;
  private final RowKey key = new RowKey();
  private Snapshot snapshot;

  /** The earlier files that had not landed when this batch began, or null if it has not. */
  private @Nullable Set<String> pending;

  /**
   * Builds the index, which reads the key columns of this subtask's share of the table.
   *
   * @param metadata what the files follow: the snapshot's, perhaps with columns to be added
   */
  public UpsertWriter(
      Snapshot snapshot,
      Metadata metadata,
      RowType input,
      UpsertKey upsertKey,
      WriteOptions options,
      TaskInfo task,
      MetricGroup metrics)
      throws IOException {
    TableKeys.checkUpsertable(snapshot.table(), metadata);
    this.table = snapshot.table();
    this.snapshot = snapshot;
    this.upsertKey = upsertKey;
    this.metadata = metadata;
    this.schemaAtStart = snapshot.schema();
    this.options = options;
    this.encoder = upsertKey.encoder(table, input);
    this.nullKeys = new NullKeys(encoder, metadata);
    this.serializer = new RowDataSerializer(input);
    this.tableKeys = new TableKeys(table, metadata, upsertKey);
    tableKeys.checkSameAs(encoder);
    this.owned = new OwnedKeys(task, tableKeys.fingerprint());
    TableFileWriter files =
        new TableFileWriter(table.storage(), table.root(), metadata, input, options);
    this.index = new TableIndex(snapshot.log(), tableKeys, owned, options.localDirectory());
    this.batch = new BatchWriter(table, index, files);
    long foldBytes = Math.min(MAX_FOLD_BYTES, options.memoryBudget() / 2);
    this.folds = new FoldBuffer(input.getFieldCount(), foldBytes, this::apply);
    buildIndex(metrics);
  }

  private void buildIndex(MetricGroup metrics) throws IOException {
    long start = System.nanoTime();
    try {
      index.advanceTo(snapshot);
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
    long millis = Duration.ofNanos(System.nanoTime() - start).toMillis();
    metrics.gauge("indexRebuildMillis", () -> millis);
    metrics.gauge("indexKeys", index.keys()::size);
    metrics.gauge("indexBytes", index.keys()::bytes);
  }

  /** Tells whether a row takes its key's row out, so that its other columns mean nothing. */
  public static boolean deletes(RowData row) {
    return row.getRowKind() == RowKind.DELETE || row.getRowKind() == RowKind.UPDATE_BEFORE;
  }

  /** Returns why a row cannot be written, if it cannot. */
  public @Nullable String problem(RowData row) {
    return nullKeys.problem(row);
  }

  /** Takes a change that has no {@link #problem}. */
  public void write(RowData row) throws IOException {
    Preconditions.checkArgument(encoder.encode(row, key), "The key is NULL");
    owned.note(key.hash);
    folds.add(key, deletes(row) ? null : serializer.toBinaryRow(row));
  }

  private void apply(ChangeFold fold, int from, int to) throws IOException {
    begin();
    batch.apply(fold, from, to);
  }

  private Set<String> begin() throws IOException {
    if (pending == null) {
      snapshot = snapshot.log().advance(snapshot);
      TableKeys.checkUpsertable(table, current());
      index.advanceTo(snapshot);
      pending = index.pending();
    }
    return pending;
  }

  /** Ends a batch. An idle writer follows the log all the same, so that it never falls behind. */
  public Flushed flush() throws IOException {
    folds.flush();
    Set<String> unlanded = begin();
    pending = null;
    if (batch.isEmpty()) {
      return new Flushed(List.of(), List.of());
    }
    long version = owned.gotOthers() ? Coverage.NO_VERSION : snapshot.version();
    KeyRange range = owned.actual();
    BatchWriter.Written written = batch.finish(range);
    UpsertBatch.ChangeFeed feed =
        TableProperties.CHANGE_DATA_FEED.get(current()) && !owned.gotOthers()
            ? changeFeed(written)
            : null;
    Map<String, RoaringBitmap> deleted = new LinkedHashMap<>();
    written.removed().forEach((file, positions) -> deleted.put(file.path(), positions));
    written.added().forEach((file, positions) -> deleted.put(file.path(), positions));
    UpsertBatch result =
        new UpsertBatch(
            upsertKey,
            tableKeys.orderedFingerprint(),
            new Coverage(range, version, unlanded),
            written.added().keySet().stream().map(LiveFile::add).toList(),
            deleted,
            written.deletedKeys(),
            feed);
    List<FileAction> files = new ArrayList<>(result.files());
    files.addAll(feed == null ? List.of() : feed.files());
    return new Flushed(files, List.of(UpsertBatchSerializer.write(result)));
  }

  private UpsertBatch.ChangeFeed changeFeed(BatchWriter.Written written) throws IOException {
    // The index may list rows that others have deleted, and those are no change of ours.
    written.removed().forEach((file, positions) -> positions.andNot(file.deleted(table)));
    written.removed().values().removeIf(RoaringBitmap::isEmpty);
    ChangeFeedWriter feed = new ChangeFeedWriter(table, current(), upsertKey, options);
    List<ChangeFile> files = feed.write(written.removed(), written.added());
    return new UpsertBatch.ChangeFeed(feed.schemaId(), files);
  }

  /** Returns the table's newest metadata, with our new columns until a commit has added them. */
  private Metadata current() {
    return snapshot.schema().equals(schemaAtStart) && !metadata.schema().equals(schemaAtStart)
        ? metadata
        : snapshot.metadata();
  }

  @Override
  public void close() throws IOException {
    try {
      batch.close();
    } finally {
      index.close();
    }
  }
}
