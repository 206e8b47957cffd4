package dev.flinkdelta.source.internal.lookup;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.rows.internal.index.RowKey;
import dev.flinkdelta.rows.internal.options.LookupOptions;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiConsumer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.AsyncLookupFunction;
import org.apache.flink.table.functions.FunctionContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers at once what the local disk has, and reads the table's files on threads of its own. Flink
 * makes its retries from other threads than the task's.
 */
public final class AsyncLookup extends AsyncLookupFunction {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(AsyncLookup.class);

  private final LookupSpec spec;
  private transient @Nullable LocalTable table;
  private transient @Nullable ExecutorService readers;
  private transient volatile @Nullable Throwable failure;

  public AsyncLookup(LookupSpec spec) {
    this.spec = spec;
  }

  @Override
  public void open(FunctionContext context) throws IOException {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    readers =
        Executors.newFixedThreadPool(
            spec.option(LookupOptions.LOOKUP_ASYNC_THREADS),
            work -> {
              Thread thread = new Thread(work, "delta-lookup-reader " + spec.scan().table());
              thread.setContextClassLoader(loader);
              thread.setDaemon(true);
              return thread;
            });
    table = LocalTable.open(spec, context);
  }

  @Override
  public CompletableFuture<Collection<RowData>> asyncLookup(RowData values) {
    Throwable earlier = failure;
    if (earlier != null) {
      throw new DeltaException(
          "Cannot look up rows in " + spec.scan().table() + ": " + earlier.getMessage(), earlier);
    }
    LocalTable local = Objects.requireNonNull(table);
    RowKey key = new RowKey();
    Answer answer = new Answer();
    if (!local.encode(values, key)) {
      answer.complete(List.of());
    } else if (local.isLocal(key)) {
      find(local, key, answer);
    } else {
      Objects.requireNonNull(readers).execute(() -> find(local, key, answer));
    }
    return answer;
  }

  private void find(LocalTable local, RowKey key, Answer answer) {
    try (KeyRows matches = local.find(key)) {
      List<RowData> rows = matches.next();
      while (!matches.isClosed()) {
        rows.addAll(matches.next());
      }
      answer.complete(rows);
    } catch (IOException | RuntimeException | Error e) {
      if (failure == null && !Objects.requireNonNull(readers).isShutdown()) {
        LOG.error("Cannot look up rows in {}.", spec.scan().table(), e);
      }
      failure = e;
      answer.completeExceptionally(e);
    }
  }

  @Override
  public void close() {
    if (readers != null) {
      readers.shutdownNow();
    }
    if (table != null) {
      table.close();
    }
  }

  /**
   * Keeps a failure from Flink's retry, which listens with {@code whenCompleteAsync}. It would take
   * the failure for a miss, and drop the row or join it with NULLs. The job then fails at the next
   * lookup, or at this one's timeout.
   */
  private static final class Answer extends CompletableFuture<Collection<RowData>> {
    @Override
    public CompletableFuture<Collection<RowData>> whenCompleteAsync(
        BiConsumer<? super Collection<RowData>, ? super Throwable> action) {
      return super.whenCompleteAsync(
          (rows, failed) -> {
            if (failed == null) {
              action.accept(rows, null);
            }
          });
    }
  }
}
