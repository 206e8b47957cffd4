package dev.flinkdelta.sink.internal.write;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.format.internal.write.MemoryBudget;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.rows.internal.enforce.RowEnforcer;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import dev.flinkdelta.sink.internal.state.WriteBasis;
import dev.flinkdelta.sink.internal.state.WriteResult;
import dev.flinkdelta.sink.internal.upsert.OpenUpdates;
import dev.flinkdelta.sink.internal.upsert.UpsertWriter;
import java.io.IOException;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Checks changes against a table's rules, and writes them as upserts. */
final class KeyedWriter implements TableWriter<RowData>, MemoryBudget.Member {
  private final TableRef table;
  private final WriteBasis basis;
  private final RowEnforcer enforcer;
  private final MemoryBudget budget;
  private final UpsertWriter upserts;

  /** Null without dead letters, as a bad row then fails the job and nothing is committed. */
  private final @Nullable OpenUpdates updates;

  private boolean hasShare;

  KeyedWriter(
      WriterContext context,
      TableRef table,
      WriteBasis basis,
      RowEnforcer enforcer,
      RowType input,
      UpsertKey key)
      throws IOException {
    this.table = table;
    this.basis = basis;
    this.enforcer = enforcer;
    Metadata metadata = context.spec().withCodec(basis.metadata());
    this.budget = context.budget();
    WriteOptions options = context.writeOptions(metadata);
    UpsertWriter.Target target =
        new UpsertWriter.Target(
            table,
            basis.mode().appends() ? table.log().snapshotAt(basis.version()) : null,
            metadata,
            enforcer.outputType(),
            options,
            context.spec().zone());
    this.upserts =
        new UpsertWriter(
            target,
            input,
            key,
            () -> budget.share() - bytesForUpdates(),
            context.flink().getTaskInfo(),
            context.flink().metricGroup());
    this.updates =
        DeadLetters.table(context.spec()).isEmpty()
            ? null
            : new OpenUpdates(
                key.encoder(table, input),
                input,
                this::bytesForUpdates,
                before -> upserts.write(before, null));
  }

  private long bytesForUpdates() {
    return updates == null ? 0 : budget.share() / 4;
  }

  /** The buffers ask for their share with each change, so there is nothing to do. */
  @Override
  public void fitBudget() {}

  @Override
  public void write(RowData row) throws IOException {
    if (!hasShare) {
      takeShare();
    }
    RowData stored;
    try {
      stored = toStore(row);
    } catch (BadRowException e) {
      if (updates != null && row.getRowKind() == RowKind.UPDATE_AFTER) {
        restore(updates.cancel(row));
      }
      throw e;
    }
    if (updates != null && row.getRowKind() == RowKind.UPDATE_BEFORE) {
      updates.begin(row);
      return;
    } else if (updates != null) {
      updates.end(row);
    }
    upserts.write(row, stored);
  }

  private void takeShare() {
    try {
      budget.join(this);
    } catch (DeltaException e) {
      throw new DeltaException("Cannot write to " + table + ": " + e.getMessage(), e);
    }
    hasShare = true;
  }

  /** Returns the key's new row, or null if the change deletes it. */
  private @Nullable RowData toStore(RowData row) {
    String problem = upserts.problem(row);
    if (problem != null) {
      throw new BadRowException(problem);
    }
    // A delete may hold nothing but its key, so the table's rules are not for it.
    boolean deletes =
        row.getRowKind() == RowKind.DELETE || row.getRowKind() == RowKind.UPDATE_BEFORE;
    return deletes ? null : enforcer.apply(row);
  }

  /** Writes the old row of a rejected update again, unless the table's rules reject it too. */
  private void restore(@Nullable RowData before) throws IOException {
    try {
      if (before != null) {
        upserts.write(before, enforcer.apply(before));
      }
    } catch (BadRowException alreadyADeadLetter) {
      // The key stays without a row, and the caller reports the new row's fault.
    }
  }

  @Override
  public void flush(boolean endOfInput, List<WriteResult> results) throws IOException {
    if (updates != null) {
      updates.flush();
    }
    UpsertWriter.Flushed flushed = upserts.flush();
    WriteResult result =
        new WriteResult(table.root(), basis, flushed.files(), flushed.attachments());
    if (!result.isEmpty() || (endOfInput && !basis.mode().appends())) {
      results.add(result);
    }
  }

  @Override
  public void close() throws IOException {
    budget.leave(this);
    upserts.close();
  }
}
