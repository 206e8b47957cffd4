package dev.flinkdelta.sink.internal.write;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.rows.internal.enforce.RowEnforcer;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import dev.flinkdelta.sink.internal.state.WriteBasis;
import dev.flinkdelta.sink.internal.state.WriteResult;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Appends or upserts rows to a table whose schema changes between them. Files that were written
 * under an earlier schema stay valid, and are committed in their order. A checkpoint without rows
 * costs no request.
 */
public final class RowWriter implements TableWriter<RowData> {
  private final WriterContext context;
  private final List<WriteResult> finished = new ArrayList<>();
  private @Nullable Open current;
  private boolean hasRows;

  private record Open(
      TableRef table, Metadata metadata, @Nullable UpsertKey key, TableWriter<RowData> writer) {}

  public RowWriter(WriterContext context) {
    this.context = context;
  }

  /** Starts, or goes on under other metadata. Without a key, rows are appended. */
  public void open(
      TableRef table,
      WriteBasis basis,
      RowEnforcer enforcer,
      RowType input,
      @Nullable UpsertKey key)
      throws IOException {
    Open former = current;
    if (former != null
        && former.writer() instanceof KeyedWriter keyed
        && key != null
        && key.equals(former.key())
        && onlyGrows(former.metadata(), basis.metadata(), key)) {
      keyed.reshape(basis, enforcer, input);
      current = new Open(table, basis.metadata(), key, keyed);
      return;
    }
    // A new index lacks the rows that have not landed. The committer looks the keys up in those.
    TableWriter<RowData> next =
        key == null
            ? new AppendWriter(context, table, basis, enforcer)
            : new KeyedWriter(context, table, basis, enforcer, input, key);
    current = new Open(table, basis.metadata(), key, next);
    if (former != null) {
      try (TableWriter<RowData> ending = former.writer()) {
        if (hasRows) {
          ending.flush(false, finished);
        }
      }
    }
    hasRows = false;
  }

  private static boolean onlyGrows(Metadata before, Metadata after, UpsertKey key) {
    return before.id().equals(after.id())
        && key.columns().stream()
            .allMatch(name -> before.schema().find(name).equals(after.schema().find(name)))
        && before.schema().fields().stream()
            .allMatch(
                column ->
                    after
                        .schema()
                        .find(column.name())
                        .filter(now -> now.physicalName().equals(column.physicalName()))
                        .isPresent());
  }

  public TableRef table() {
    return requireNonNull(current).table();
  }

  @Override
  public void write(RowData row) throws IOException {
    hasRows = true;
    requireNonNull(current).writer().write(row);
  }

  /** Upserts a row in which some columns keep the values that its key has. */
  public void write(RowData row, BitSet unchanged) throws IOException {
    if (unchanged.isEmpty() || !(requireNonNull(current).writer() instanceof KeyedWriter keyed)) {
      write(row);
      return;
    }
    hasRows = true;
    keyed.write(row, unchanged);
  }

  @Override
  public void flush(boolean endOfInput, List<WriteResult> results) throws IOException {
    results.addAll(finished);
    finished.clear();
    if (hasRows) {
      requireNonNull(current).writer().flush(endOfInput, results);
    } else {
      trim();
    }
    hasRows = false;
  }

  @Override
  public void trim() throws IOException {
    if (current != null) {
      current.writer().trim();
    }
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(current == null ? null : current.writer());
  }
}
