package dev.flinkdelta.sink.internal.upsert;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.stats.BloomFilterColumns;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.rows.internal.index.KeyEncoder;
import dev.flinkdelta.rows.internal.index.RowKey;
import dev.flinkdelta.rows.internal.index.TableKeys;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import dev.flinkdelta.rows.internal.merge.RowCast;
import dev.flinkdelta.rows.internal.merge.RowMerger;
import dev.flinkdelta.rows.internal.store.PagePool;
import dev.flinkdelta.sink.internal.plan.Revisions;
import dev.flinkdelta.sink.internal.plan.SchemaDrift;
import java.io.Closeable;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.LongSupplier;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.Preconditions;
import org.jspecify.annotations.Nullable;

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

  /**
   * What the subtask offers to each of its writers.
   *
   * @param mayBeRestored whether the job can have begun from a checkpoint, which Flink does not
   *     tell a task without state
   * @param foldBytes the memory in which changes may be folded at present
   * @param nanos the clock by which an idle writer spaces its looks at the log
   */
  public record Task(
      TaskInfo info,
      boolean mayBeRestored,
      LongSupplier foldBytes,
      LongSupplier nanos,
      PagePool pages,
      Rejections rejections) {}

  private final Target target;
  private final Task task;
  private final UpsertKey storedKey;
  private final String fingerprint;
  private final @Nullable Metadata atStart;
  private final KeyEncoder encoder;
  private final NullKeys nullKeys;
  private final RowDataSerializer serializer;
  private final WriterIndex index;
  private final FoldBuffer folds;
  private final RowKey key = new RowKey();
  private final Flushed finished = new Flushed(new ArrayList<>(), new ArrayList<>());

  /** Null if changes replace whole rows. */
  private final @Nullable ChangeRows changes;

  private final RowCast toChange;
  private volatile BatchBuilder builder;
  private @Nullable Metadata lastSeen;
  private boolean begun;
  private boolean ownsIndex = true;

  /**
   * Builds the index, which reads the key columns of this subtask's share of the table.
   *
   * @param input the type of the changes
   * @param merges whether to take changes through {@link #merge}, and not through {@link #write}
   * @param previous a flushed writer of the same table, whose index is taken over if it suits
   */
  public UpsertWriter(
      Target target,
      RowType input,
      UpsertKey upsertKey,
      boolean merges,
      Task task,
      @Nullable UpsertWriter previous)
      throws IOException {
    Metadata metadata = target.metadata();
    upsertKey.check(target.table(), input, metadata);
    upsertKey.checkEngine(target.table(), metadata);
    this.target = target;
    this.task = task;
    this.storedKey = upsertKey.stored(metadata);
    this.atStart = target.snapshot() == null ? null : target.snapshot().metadata();
    this.lastSeen = atStart;
    this.encoder = upsertKey.in(metadata).encoder(target.table(), input);
    this.nullKeys = new NullKeys(encoder, metadata);
    this.serializer = new RowDataSerializer(target.rowType());
    this.changes = merges ? new ChangeRows(metadata.schema()) : null;
    this.toChange = new RowCast(input, metadata.schema(), metadata.schema());
    TableKeys keys = new TableKeys(target.table(), metadata, upsertKey, target.zone());
    this.fingerprint = keys.orderedFingerprint();
    if (previous != null && previous.index.adopt(keys)) {
      previous.ownsIndex = false;
      this.index = previous.index;
    } else {
      boolean first = previous == null && !task.mayBeRestored();
      this.index = new WriterIndex(target.table(), target.snapshot(), keys, task, first);
    }
    try {
      this.builder = newBuilder(metadata);
    } catch (RuntimeException e) {
      index.close();
      throw e;
    }
    this.folds =
        new FoldBuffer(
            merges ? metadata.schema().fields().size() + 1 : target.rowType().getFieldCount(),
            () -> Math.min(MAX_FOLD_BYTES, task.foldBytes().getAsLong()),
            merges ? this::combine : null,
            this::apply);
  }

  private BatchBuilder newBuilder(Metadata metadata) {
    return new BatchBuilder(
        target, metadata, storedKey, fingerprint, index, changes, task, finished);
  }

  /** Reports on the index and the row store. A subtask can do that for only one table. */
  public void register(MetricGroup metrics) {
    index.register(metrics);
    metrics.gauge("rowStoreBytes", task.pages()::bytes);
    metrics.gauge("rowStoreMisses", () -> builder.storeMisses());
  }

  /** Returns why a row cannot be written, if it cannot. */
  public @Nullable String problem(RowData row) {
    return nullKeys.problem(row);
  }

  /**
   * Takes a change that has no {@link #problem}, and that replaces its key's row.
   *
   * @param stored the key's new row, or null to delete it
   */
  public void write(RowData change, @Nullable RowData stored) throws IOException {
    encode(change);
    index.owned().note(key.hash);
    folds.add(key, stored == null ? null : serializer.toBinaryRow(stored));
  }

  /** Returns the table's columns that have no value, given those of the input that have none. */
  public BitSet absentColumns(BitSet absentInInput) {
    return toChange.absent(absentInInput);
  }

  /**
   * Takes a change that has no {@link #problem}, and that is merged into its key's row.
   *
   * @param absent from {@link #absentColumns}
   */
  public void merge(RowData change, BitSet absent) throws IOException {
    encode(change);
    if (!index.owned().expects(key.hash) && index.snapshot() != null) {
      // The scheduler has dealt this writer other keys than it has read. Without their rows, the
      // committer would have to merge all their changes again, alone.
      folds.flush();
      builder.finish();
      index.coverAllKeys();
      replaceBuilder(builder.metadata());
      builder.begin();
    }
    index.owned().note(key.hash);
    BinaryRowData row =
        requireNonNull(changes).of(change.getRowKind(), toChange.apply(change), absent);
    String refusal = RowMerger.retracts(row) ? builder.merge().refusal(row) : null;
    if (refusal != null) {
      throw new DeltaException(
          "Cannot write a row of kind %s to %s: %s."
              .formatted(row.getRowKind(), target.table(), refusal));
    }
    folds.add(key, row);
  }

  private void encode(RowData change) {
    Preconditions.checkArgument(encoder.encode(change, key), "The key is NULL");
  }

  private @Nullable BinaryRowData combine(BinaryRowData earlier, BinaryRowData later) {
    return task.rejections().areKept() ? null : builder.merge().combine(earlier, later);
  }

  private void apply(ChangeFold fold, int from, int to) throws IOException {
    begin();
    builder.apply(fold, from, to);
  }

  private void begin() throws IOException {
    if (begun) {
      return;
    }
    index.advance();
    Snapshot seen = index.snapshot();
    if (seen != null && !seen.metadata().equals(lastSeen)) {
      lastSeen = seen.metadata();
      storedKey.checkEngine(target.table(), lastSeen);
      replaceBuilder(withOwnColumns(lastSeen));
    }
    builder.begin();
    begun = true;
  }

  /** Columns that this job adds are not in the table until its first commit. */
  private Metadata withOwnColumns(Metadata table) {
    Metadata own = target.metadata();
    Metadata both = table;
    if (Revisions.of(own) > Revisions.of(table)) {
      // A mirroring sink may have renamed and dropped columns too.
      both = Revisions.apply(table, own).orElse(own);
    } else if (!own.schema().equals(requireNonNull(atStart).schema())) {
      both = SchemaDrift.union(table, own).orElse(table);
    }
    return BloomFilterColumns.adding(both, own)
        .withProperty(TableProperties.CODEC.key(), TableProperties.CODEC.get(own));
  }

  private void replaceBuilder(Metadata metadata) {
    builder.close();
    builder = newBuilder(metadata);
  }

  /** Ends a batch. An idle writer follows the log now and then, so that it is never far behind. */
  public Flushed flush() throws IOException {
    folds.flush();
    if (index.isLookDue()) {
      begin();
    }
    begun = false;
    builder.finish();
    Flushed flushed =
        new Flushed(List.copyOf(finished.files()), List.copyOf(finished.attachments()));
    finished.files().clear();
    finished.attachments().clear();
    return flushed;
  }

  /** Frees what the folds hold beyond some bytes. Without changes, this makes no request. */
  public void trim(long bytes) throws IOException {
    folds.trim(bytes);
  }

  @Override
  public void close() throws IOException {
    builder.close();
    if (ownsIndex) {
      index.close();
    }
  }
}
