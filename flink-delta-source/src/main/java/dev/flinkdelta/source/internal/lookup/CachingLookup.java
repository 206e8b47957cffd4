package dev.flinkdelta.source.internal.lookup;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.format.internal.read.ReadCounters;
import dev.flinkdelta.rows.internal.options.LookupOptions;
import dev.flinkdelta.source.internal.plan.LogPlanner;
import dev.flinkdelta.source.internal.plan.ScanRanges;
import dev.flinkdelta.source.internal.plan.SplitPlanner;
import dev.flinkdelta.source.internal.spec.ColumnCheck;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import dev.flinkdelta.source.internal.split.FileSplit;
import dev.flinkdelta.source.internal.split.SplitOpener;
import dev.flinkdelta.source.internal.split.SplitRows;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.LookupFunction;
import org.jspecify.annotations.Nullable;

/**
 * Answers lookups from a copy of the table in the heap, which it keeps current by applying the
 * table's changelog. Lookups never see a part of a version.
 */
public final class CachingLookup extends LookupFunction {
  private static final long serialVersionUID = 1L;
  private static final int PAGE_SIZE = 1000;

  /** A slow store is asked less often, so that asking takes a small share of the task's time. */
  private static final int PAUSE_PER_IDLE_CHECK = 20;

  private final ScanSpec spec;
  private final List<Integer> keyFields;
  private transient @Nullable Cache cache;

  /** Takes a scan in changelog mode, and the positions of the join keys in its rows. */
  public CachingLookup(ScanSpec spec, List<Integer> keyFields) {
    ColumnCheck.run(spec);
    this.spec = spec;
    this.keyFields = List.copyOf(keyFields);
  }

  @Override
  public void open(FunctionContext context) throws IOException {
    Cache opened = new Cache();
    cache = opened;
    context.getMetricGroup().gauge("numCachedRecords", opened.index::size);
    context.getMetricGroup().gauge("cachedVersion", () -> opened.version);
    opened.refresh();
  }

  @Override
  public Collection<RowData> lookup(RowData key) throws IOException {
    Cache current = Objects.requireNonNull(cache);
    if (current.following && System.nanoTime() - current.nextCheck >= 0) {
      current.refresh();
    }
    return current.index.get(key);
  }

  @Override
  public void close() throws IOException {
    if (cache != null) {
      cache.opener.close();
      cache.planner.close();
      cache = null;
    }
  }

  private final class Cache {
    private final RowIndex index = new RowIndex(spec.rowType(), keyFields);
    private final SplitPlanner planner = new LogPlanner(spec, ScanRanges.current(spec));
    private final SplitOpener opener = spec.access().opener(spec, new ReadCounters());
    private volatile long version = -1;
    private boolean following;
    private long nextCheck;

    void refresh() throws IOException {
      long began = System.nanoTime();
      long before = version;
      long inHand = version;
      SplitPlanner.Page page;
      do {
        page = planner.next(PAGE_SIZE);
        for (FileSplit split : page.splits()) {
          if (split.origin().version() != inHand) {
            index.endVersion();
            inHand = split.origin().version();
          }
          apply(split);
        }
      } while (page.status() == SplitPlanner.Status.MORE);
      index.endVersion();
      version = page.end().version() - 1;
      following = page.status() == SplitPlanner.Status.CAUGHT_UP;
      long now = System.nanoTime();
      long interval = TimeUnit.MILLISECONDS.toNanos(spec.options().pace().intervalMillis());
      nextCheck =
          now + Math.max(interval, version == before ? (now - began) * PAUSE_PER_IDLE_CHECK : 0);
    }

    private void apply(FileSplit split) throws IOException {
      long limit = spec.options().config().get(LookupOptions.LOOKUP_CACHE_MAX_ROWS);
      try (SplitRows rows = opener.open(split)) {
        for (SplitRows.Batch batch = rows.next(); batch != null; batch = rows.next()) {
          for (int i = 0; i < batch.size(); i++) {
            index.apply(batch.row(i));
          }
          // Within a commit, the rows that it replaces are still held.
          if (index.size() > (version < 0 ? limit : 2.0 * limit)) {
            throw new DeltaException(
                "Cannot look up rows in "
                    + spec.table()
                    + ": it has more than the "
                    + limit
                    + " rows that each task may cache. Raise 'lookup.cache.max-rows' and the heap,"
                    + " filter by partition, or use a regular join.");
          }
        }
      }
    }
  }
}
