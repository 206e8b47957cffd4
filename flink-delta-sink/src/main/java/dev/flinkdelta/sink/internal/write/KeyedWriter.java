package dev.flinkdelta.sink.internal.write;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.write.MemoryBudget;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.rows.internal.enforce.RowEnforcer;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import dev.flinkdelta.rows.internal.merge.MergeSettings;
import dev.flinkdelta.rows.internal.merge.RowMerger;
import dev.flinkdelta.sink.internal.plan.JobKey;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.state.WriteBasis;
import dev.flinkdelta.sink.internal.state.WriteResult;
import dev.flinkdelta.sink.internal.upsert.OpenUpdates;
import dev.flinkdelta.sink.internal.upsert.Rejections;
import dev.flinkdelta.sink.internal.upsert.UpsertWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Checks changes against a table's rules, and writes them as upserts, or merges them. */
public final class KeyedWriter implements TableWriter<RowData>, MemoryBudget.Member {
  private final WriterContext context;
  private final TableRef table;
  private final UpsertKey key;
  private final MemoryBudget budget;
  private final Set<String> omitted;

  /** The batches that were ended early, in order. */
  private final List<WriteResult> finished = new ArrayList<>();

  private Shape shape;
  private boolean hasShare;
  private boolean idle = true;

  /**
   * All that depends on the columns.
   *
   * @param absent the columns that the job leaves out, or null if its rows replace whole rows
   * @param updates null unless the halves of an update must meet: for totals, and for dead letters
   */
  private record Shape(
      WriteBasis basis,
      RowEnforcer enforcer,
      RowType input,
      UpsertWriter upserts,
      boolean ignoresDeletes,
      @Nullable BitSet absent,
      @Nullable OpenUpdates updates) {}

  /** Opens a writer for rows that have a value, if only NULL, in each of their columns. */
  public KeyedWriter(
      WriterContext context,
      TableRef table,
      WriteBasis basis,
      RowEnforcer enforcer,
      RowType input,
      UpsertKey key)
      throws IOException {
    this(context, table, basis, enforcer, new RowInput(input), key);
  }

  KeyedWriter(
      WriterContext context,
      TableRef table,
      WriteBasis basis,
      RowEnforcer enforcer,
      RowInput input,
      UpsertKey key)
      throws IOException {
    this.context = context;
    this.table = table;
    this.key = key;
    this.budget = context.budget();
    this.omitted = input.omitted();
    this.shape =
        open(basis, enforcer, input.type(), MergeSettings.of(basis.metadata()).merges(), null);
  }

  private Shape open(
      WriteBasis basis,
      RowEnforcer enforcer,
      RowType input,
      boolean merges,
      @Nullable UpsertWriter previous)
      throws IOException {
    SinkSpec spec = context.spec();
    Metadata metadata = spec.withFileSettings(basis.metadata());
    Rejections rejections = context.badRows().in(table.root(), DeadLetters.table(spec).isPresent());
    UpsertWriter upserts =
        new UpsertWriter(
            new UpsertWriter.Target(
                table,
                basis.mode().appends() ? table.log().snapshotAt(basis.version()) : null,
                metadata,
                enforcer.outputType(),
                context.writeOptions(metadata),
                spec.zone()),
            input,
            key,
            merges,
            new UpsertWriter.Task(
                context.flink().getTaskInfo(),
                !context.plan().batch(),
                () -> budget.share() - bytesForUpdates(),
                System::nanoTime,
                context.pages(),
                rejections),
            previous);
    BitSet padding = new BitSet();
    omitted.forEach(name -> padding.set(FlinkTypes.indexOf(input, name)));
    BitSet absent = upserts.absentColumns(padding);
    OpenUpdates.Deleter retract =
        merges ? before -> upserts.merge(before, absent) : before -> upserts.write(before, null);
    boolean pairsHalves = merges ? MergeSettings.of(metadata).needsOldRows() : rejections.areKept();
    return new Shape(
        basis,
        enforcer,
        input,
        upserts,
        JobKey.ignoresDeletes(spec.definition(), metadata),
        merges ? absent : null,
        pairsHalves
            ? new OpenUpdates(key.encoder(table, input), input, this::bytesForUpdates, retract)
            : null);
  }

  /** Reports on the index and the row store. A subtask can do that for only one table. */
  KeyedWriter withMetrics() {
    shape.upserts().register(context.flink().metricGroup());
    return this;
  }

  /** Goes on with other columns, in which the key has the same names. The index is kept. */
  public void reshape(WriteBasis basis, RowEnforcer enforcer, RowType input) throws IOException {
    reshape(basis, enforcer, input, shape.absent() != null);
  }

  private void reshape(WriteBasis basis, RowEnforcer enforcer, RowType input, boolean merges)
      throws IOException {
    if (!idle) {
      endBatch(false, finished);
    }
    UpsertWriter previous = shape.upserts();
    shape = open(basis, enforcer, input, merges, previous);
    previous.close();
  }

  private long bytesForUpdates() {
    return shape.updates() == null ? 0 : budget.share() / 4;
  }

  /** The buffers ask for their share with each change, so there is nothing to do. */
  @Override
  public void fitBudget() {}

  @Override
  public void write(RowData row) throws IOException {
    if (shape.ignoresDeletes() && RowMerger.retracts(row)) {
      return;
    }
    begin();
    BitSet absent = shape.absent();
    if (absent == null) {
      replace(row);
      return;
    }
    checkKey(row);
    if (!holdsBack(row)) {
      shape.upserts().merge(row, absent);
    }
  }

  /**
   * Writes a row in which some columns keep the values that its key has. From the first such row
   * on, this writer reads the current row of every key, as a merge engine does.
   */
  public void write(RowData row, BitSet unchanged) throws IOException {
    if (unchanged.isEmpty() || RowMerger.retracts(row)) {
      write(row);
      return;
    } else if (shape.absent() == null) {
      reshape(shape.basis(), shape.enforcer(), shape.input(), true);
    }
    begin();
    checkKey(row);
    shape.upserts().merge(row, shape.upserts().absentColumns(unchanged));
  }

  private void begin() {
    idle = false;
    if (!hasShare) {
      try {
        budget.join(this);
      } catch (DeltaException e) {
        throw new DeltaException("Cannot write to " + table + ": " + e.getMessage(), e);
      }
      hasShare = true;
    }
  }

  private void replace(RowData row) throws IOException {
    OpenUpdates updates = shape.updates();
    RowData stored;
    try {
      checkKey(row);
      // A delete may hold nothing but its key, so the table's rules are not for it.
      stored = RowMerger.retracts(row) ? null : shape.enforcer().apply(row);
    } catch (BadRowException e) {
      if (updates != null && row.getRowKind() == RowKind.UPDATE_AFTER) {
        restore(updates.cancel(row));
      }
      throw e;
    }
    if (!holdsBack(row)) {
      shape.upserts().write(row, stored);
    }
  }

  /**
   * Holds back an UPDATE_BEFORE until its new row comes, if the halves of an update must meet. Any
   * other change first releases what is held back for its key, and is the caller's to write.
   */
  private boolean holdsBack(RowData row) throws IOException {
    OpenUpdates updates = shape.updates();
    if (updates == null) {
      return false;
    } else if (row.getRowKind() == RowKind.UPDATE_BEFORE) {
      updates.begin(row);
      return true;
    }
    updates.end(row);
    return false;
  }

  private void checkKey(RowData row) {
    String problem = shape.upserts().problem(row);
    if (problem != null) {
      throw new BadRowException(problem);
    }
  }

  /** Writes the old row of a rejected update again, unless the table's rules reject it too. */
  private void restore(@Nullable RowData before) throws IOException {
    try {
      if (before != null) {
        shape.upserts().write(before, shape.enforcer().apply(before));
      }
    } catch (BadRowException alreadyADeadLetter) {
      // The key stays without a row, and the caller reports the new row's fault.
    }
  }

  @Override
  public void flush(boolean endOfInput, List<WriteResult> results) throws IOException {
    results.addAll(finished);
    finished.clear();
    if (idle) {
      trim();
    }
    endBatch(endOfInput, results);
  }

  @Override
  public void trim() throws IOException {
    shape.upserts().trim(idle ? 0 : budget.share());
    if (idle) {
      budget.leave(this);
      hasShare = false;
    }
  }

  private void endBatch(boolean endOfInput, List<WriteResult> results) throws IOException {
    if (shape.updates() != null) {
      shape.updates().flush();
    }
    UpsertWriter.Flushed flushed = shape.upserts().flush();
    WriteResult result =
        new WriteResult(table.root(), shape.basis(), flushed.files(), flushed.attachments());
    if (!result.isEmpty() || (endOfInput && !shape.basis().mode().appends())) {
      results.add(result);
    }
    idle = true;
  }

  @Override
  public void close() throws IOException {
    budget.leave(this);
    shape.upserts().close();
  }
}
