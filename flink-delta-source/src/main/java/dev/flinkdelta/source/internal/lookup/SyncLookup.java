package dev.flinkdelta.source.internal.lookup;

import dev.flinkdelta.rows.internal.index.RowKey;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.AbstractCollection;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.LookupFunction;
import org.jspecify.annotations.Nullable;

/** Answers lookups on the task's own thread. */
public final class SyncLookup extends LookupFunction {
  private static final long serialVersionUID = 1L;

  private final LookupSpec spec;
  private transient @Nullable LocalTable table;
  private transient @Nullable RowKey key;
  private transient @Nullable KeyRows last;

  public SyncLookup(LookupSpec spec) {
    this.spec = spec;
  }

  @Override
  public void open(FunctionContext context) throws IOException {
    key = new RowKey();
    table = LocalTable.open(spec, context);
  }

  @Override
  public Collection<RowData> lookup(RowData values) throws IOException {
    LocalTable local = Objects.requireNonNull(table);
    RowKey wanted = Objects.requireNonNull(key);
    endLast();
    if (!local.encode(values, wanted)) {
      return List.of();
    }
    KeyRows matches = local.find(wanted);
    last = matches;
    List<RowData> first = matches.next();
    return matches.isClosed() ? first : new ManyRows(first, matches);
  }

  private void endLast() {
    if (last != null) {
      last.close();
      last = null;
    }
  }

  @Override
  public void close() {
    endLast();
    if (table != null) {
      table.close();
      table = null;
    }
  }

  /**
   * Rows that are read as Flink emits them, so that they need not fit the heap. Flink goes through
   * them once. Asking for their number reads them all.
   */
  private static final class ManyRows extends AbstractCollection<RowData> {
    private final KeyRows rest;
    private final List<RowData> batch;
    private boolean begun;

    ManyRows(List<RowData> first, KeyRows rest) {
      this.batch = first;
      this.rest = rest;
    }

    @Override
    public boolean isEmpty() {
      return false;
    }

    @Override
    public int size() {
      checkUnread();
      while (!rest.isClosed()) {
        batch.addAll(more());
      }
      return batch.size();
    }

    @Override
    public Iterator<RowData> iterator() {
      checkUnread();
      begun = !rest.isClosed();
      return Stream.iterate(batch, rows -> !rows.isEmpty(), rows -> more())
          .flatMap(List::stream)
          .iterator();
    }

    private void checkUnread() {
      if (begun) {
        throw new IllegalStateException("The rows of this lookup have been read already.");
      }
    }

    private List<RowData> more() {
      try {
        return rest.next();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
