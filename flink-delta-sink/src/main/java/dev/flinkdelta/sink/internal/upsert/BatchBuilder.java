package dev.flinkdelta.sink.internal.upsert;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.write.TableFileWriter;
import dev.flinkdelta.rows.internal.files.FileRows;
import dev.flinkdelta.rows.internal.files.KeyRange;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.index.KeyEncoder;
import dev.flinkdelta.rows.internal.index.OwnedKeys;
import dev.flinkdelta.rows.internal.index.TableIndex;
import dev.flinkdelta.rows.internal.index.TableKeys;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import dev.flinkdelta.rows.internal.index.WordBuffer;
import dev.flinkdelta.rows.internal.merge.RowCast;
import dev.flinkdelta.rows.internal.store.RowStore;
import java.io.Closeable;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Builds one writer's batches for as long as the table's metadata and the index stay the same.
 *
 * <p>Merged rows have all the columns that the table has now, even those that the job does not
 * know, because another job may have filled them.
 */
final class BatchBuilder implements Closeable {
  private final TableRef table;
  private final Metadata metadata;
  private final WriterIndex writer;
  private final TableIndex index;
  private final UpsertKey storedKey;
  private final String fingerprint;
  private final RowStore store;
  private final BatchWriter batch;
  private final @Nullable ChangeFeedWriter feed;

  private final @Nullable BatchMerger merger;
  private final UpsertWriter.Flushed finished;

  /** The writer's earlier files that had not landed when the batch began. */
  private Set<String> pending = Set.of();

  /**
   * Prepares to build.
   *
   * @param metadata the table's now, with any columns that the job adds
   * @param fingerprint from {@link TableKeys#orderedFingerprint}, for the columns that the job
   *     writes
   * @param changes the form of the changes if they are merged, or null if they replace rows
   * @param finished takes each batch
   */
  BatchBuilder(
      UpsertWriter.Target target,
      Metadata metadata,
      UpsertKey storedKey,
      String fingerprint,
      WriterIndex writer,
      @Nullable ChangeRows changes,
      UpsertWriter.Task task,
      UpsertWriter.Flushed finished) {
    this.table = target.table();
    this.metadata = metadata;
    this.writer = writer;
    this.index = writer.index();
    this.storedKey = storedKey;
    this.finished = finished;
    UpsertKey key = storedKey.logical(table, metadata);
    RowType rowType = FlinkTypes.toFlink(metadata.schema());
    this.fingerprint = fingerprint;
    this.store =
        new RowStore(
            table,
            new FileRows(table, metadata, rowType).in(target.zone()),
            rowType,
            index.locations(),
            task.pages(),
            owned(key.encoder(table, rowType), writer.owned()));
    boolean hasFeed = writer.snapshot() != null && TableProperties.CHANGE_DATA_FEED.get(metadata);
    this.feed =
        hasFeed
            ? new ChangeFeedWriter(table, metadata, key, target.options(), target.zone())
            : null;
    if (changes == null) {
      RowCast cast = new RowCast(target.rowType(), target.metadata().schema(), metadata.schema());
      this.batch =
          new BatchWriter(
              table,
              index,
              files(target, target.metadata(), target.rowType()),
              hasFeed
                  ? (location, row) -> store.put(location, cast.apply(row))
                  : (location, row) -> {});

      this.merger = null;
    } else {
      KeyMerge merge = new KeyMerge(table, metadata, key, changes, target.zone());
      this.batch = new BatchWriter(table, index, files(target, metadata, rowType), store::put);
      this.merger =
          new BatchMerger(
              index,
              batch,
              store,
              merge,
              writer.knowsAllRows() ? null : new MergeLog.Writer(table),
              task.rejections(),
              this::finish);
    }
  }

  private static TableFileWriter files(
      UpsertWriter.Target target, Metadata metadata, RowType rows) {
    return new TableFileWriter(
        target.table().storage(), target.table().root(), metadata, rows, target.options());
  }

  private static Predicate<RowData> owned(KeyEncoder encoder, OwnedKeys owned) {
    WordBuffer key = new WordBuffer();
    return row ->
        owned.writers() == 1 || (encoder.encodeKey(row, key) && owned.expects(key.hash()));
  }

  Metadata metadata() {
    return metadata;
  }

  KeyMerge merge() {
    return requireNonNull(merger).merge();
  }

  long storeMisses() {
    return store.misses();
  }

  /** Begins a batch at the version that the index has reached. */
  void begin() throws IOException {
    pending = index.pending();
    store.trim();
  }

  void apply(ChangeFold fold, int from, int to) throws IOException {
    if (merger == null) {
      batch.apply(fold, from, to);
    } else {
      merger.apply(fold, from, to);
    }
  }

  /** Ends the batch, if it has changes. Another may follow at the same version. */
  void finish() throws IOException {
    if (merger == null ? batch.isEmpty() : merger.isEmpty()) {
      return;
    }
    Snapshot seen = writer.owned().gotOthers() ? null : writer.snapshot();
    KeyRange range = writer.owned().actual();
    BatchWriter.Written written = batch.finish(range);
    UpsertBatch.ChangeFeed changeFeed = null;
    if (merger != null || (seen != null && feed != null)) {
      // The index may list rows that others have deleted, and those are no change of ours.
      written.removed().forEach((file, positions) -> positions.andNot(file.deleted(table)));
      written.removed().values().removeIf(RoaringBitmap::isEmpty);
    }
    if (seen != null && feed != null) {
      changeFeed =
          new UpsertBatch.ChangeFeed(
              feed.schemaId(), feed.write(store::only, written.removed(), written.added()));
    }
    Map<String, RoaringBitmap> deleted = new LinkedHashMap<>();
    written.removed().forEach((file, positions) -> deleted.put(file.path(), positions));
    written.added().forEach((file, positions) -> deleted.put(file.path(), positions));
    UpsertBatch result =
        new UpsertBatch(
            storedKey,
            fingerprint,
            new LookupCoverage(
                range, seen == null ? LookupCoverage.NO_VERSION : seen.version(), pending),
            written.added().keySet().stream().map(LiveFile::add).toList(),
            deleted,
            written.deletedKeys(),
            changeFeed,
            merger == null ? null : merger.finish(written));
    finished.files().addAll(result.files());
    finished.files().addAll(changeFeed == null ? List.of() : changeFeed.files());
    finished.attachments().add(UpsertBatchSerializer.write(result));
    pending = index.pending();
  }

  @Override
  public void close() {
    IOUtils.closeAllQuietly(batch, merger, feed, store);
  }
}
