package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.process.ProcessConfiguration;
import dev.flinkdelta.format.internal.write.TableFileWriter;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.rows.internal.files.KeyRange;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.index.KeyEncoder;
import dev.flinkdelta.rows.internal.index.OwnedKeys;
import dev.flinkdelta.rows.internal.index.RowKey;
import dev.flinkdelta.rows.internal.index.TableIndex;
import dev.flinkdelta.rows.internal.index.TableKeys;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.Preconditions;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Turns one subtask's changes into a batch for each checkpoint. It has no state to checkpoint.
 *
 * <p>The table is read once for each batch, before its first change is resolved, so one {@link
 * LookupCoverage} holds for the whole batch. Batches must be committed in order, and none left out.
 */
public final class UpsertWriter implements Closeable {
  private static final long MAX_FOLD_BYTES = 32 << 20;

  /** A batch's files, and what {@link UpsertCommitter} needs besides. Both may be empty. */
  public record Flushed(List<FileAction> files, List<byte[]> attachments) {}

  /**
   * Where rows go.
   *
   * @param snapshot the table, or null if the rows will replace all that could share their keys
   * @param metadata what the files follow: the snapshot's, perhaps with columns to be added
   * @param rowType of the rows to store
   * @param zone that of partition timestamps which were stored without one
   */
  public record Target(
      TableRef table,
      @Nullable Snapshot snapshot,
      Metadata metadata,
      RowType rowType,
      WriteOptions options,
      ZoneId zone) {}

  private final TableRef table;
  private final UpsertKey storedKey;
  private final Metadata metadata;
  private final StructType schemaAtStart;
  private final WriteOptions options;
  private final ZoneId zone;
  private final KeyEncoder encoder;
  private final NullKeys nullKeys;
  private final RowDataSerializer serializer;
  private final TableKeys tableKeys;
  private final OwnedKeys owned;
  private final TableIndex index;
  private final BatchWriter batch;
  private final FoldBuffer folds;
  private final RowKey key = new RowKey();
  private @Nullable Snapshot snapshot;

  /** This writer's earlier files that had not landed when the batch began; null between batches. */
  private @Nullable Set<String> pending;

  /**
   * Builds the index, which reads the key columns of this subtask's share of the table.
   *
   * @param input the type of the changes
   * @param foldBytes the memory in which changes may be folded at present
   */
  public UpsertWriter(
      Target target,
      RowType input,
      UpsertKey upsertKey,
      LongSupplier foldBytes,
      TaskInfo task,
      MetricGroup metrics)
      throws IOException {
    this.table = target.table();
    this.snapshot = target.snapshot();
    this.metadata = target.metadata();
    this.options = target.options();
    this.zone = target.zone();
    this.storedKey = upsertKey.stored(metadata);
    this.schemaAtStart = snapshot == null ? metadata.schema() : snapshot.schema();
    upsertKey.check(table, input, metadata);
    this.encoder = upsertKey.encoder(table, input);
    this.nullKeys = new NullKeys(encoder, metadata);
    this.serializer = new RowDataSerializer(target.rowType());
    this.tableKeys = new TableKeys(table, metadata, upsertKey, zone);
    this.owned = new OwnedKeys(task, tableKeys.fingerprint());
    TableFileWriter files =
        new TableFileWriter(table.storage(), table.root(), metadata, target.rowType(), options);
    this.index =
        new TableIndex(table.log(), tableKeys, owned, ProcessConfiguration.temporaryDirectory());
    this.batch = new BatchWriter(table, index, files);
    this.folds =
        new FoldBuffer(
            target.rowType().getFieldCount(),
            () -> Math.min(MAX_FOLD_BYTES, foldBytes.getAsLong()),
            this::apply);
    buildIndex(metrics);
  }

  private void buildIndex(MetricGroup metrics) throws IOException {
    long start = System.nanoTime();
    try {
      if (snapshot != null) {
        index.advanceTo(snapshot);
      }
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
    long millis = Duration.ofNanos(System.nanoTime() - start).toMillis();
    metrics.gauge("indexRebuildMillis", () -> millis);
    metrics.gauge("indexKeys", index.keys()::size);
    metrics.gauge("indexBytes", index.keys()::bytes);
  }

  /** Returns why a row cannot be written, if it cannot. */
  public @Nullable String problem(RowData row) {
    return nullKeys.problem(row);
  }

  /**
   * Takes a change that has no {@link #problem}.
   *
   * @param stored the key's new row, or null to delete it
   */
  public void write(RowData change, @Nullable RowData stored) throws IOException {
    Preconditions.checkArgument(encoder.encode(change, key), "The key is NULL");
    owned.note(key.hash);
    folds.add(key, stored == null ? null : serializer.toBinaryRow(stored));
  }

  private void apply(ChangeFold fold, int from, int to) throws IOException {
    begin();
    batch.apply(fold, from, to);
  }

  private Set<String> begin() throws IOException {
    if (pending == null) {
      if (snapshot != null) {
        Snapshot latest = snapshot.log().advance(snapshot);
        TableKeys.checkUpsertable(table, latest.metadata());
        index.advanceTo(latest);
        snapshot = latest;
      }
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
    Snapshot seen = owned.gotOthers() ? null : snapshot;
    KeyRange range = owned.actual();
    BatchWriter.Written written = batch.finish(range);
    UpsertBatch.ChangeFeed feed =
        seen != null && TableProperties.CHANGE_DATA_FEED.get(seen.metadata())
            ? changeFeed(written, seen)
            : null;
    Map<String, RoaringBitmap> deleted = new LinkedHashMap<>();
    written.removed().forEach((file, positions) -> deleted.put(file.path(), positions));
    written.added().forEach((file, positions) -> deleted.put(file.path(), positions));
    UpsertBatch result =
        new UpsertBatch(
            storedKey,
            tableKeys.orderedFingerprint(),
            new LookupCoverage(
                range, seen == null ? LookupCoverage.NO_VERSION : seen.version(), unlanded),
            written.added().keySet().stream().map(LiveFile::add).toList(),
            deleted,
            written.deletedKeys(),
            feed);
    List<FileAction> files = new ArrayList<>(result.files());
    files.addAll(feed == null ? List.of() : feed.files());
    return new Flushed(files, List.of(UpsertBatchSerializer.write(result)));
  }

  private UpsertBatch.ChangeFeed changeFeed(BatchWriter.Written written, Snapshot seen)
      throws IOException {
    // The index may list rows that others have deleted, and those are no change of ours.
    written.removed().forEach((file, positions) -> positions.andNot(file.deleted(table)));
    written.removed().values().removeIf(RoaringBitmap::isEmpty);
    // Columns that this job adds are not in the table until its first commit.
    Metadata newest = seen.schema().equals(schemaAtStart) ? metadata : seen.metadata();
    ChangeFeedWriter feed =
        new ChangeFeedWriter(table, newest, storedKey.logical(table, newest), options, zone);
    List<ChangeFile> files = feed.write(written.removed(), written.added());
    return new UpsertBatch.ChangeFeed(feed.schemaId(), files);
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
