package dev.flinkdelta.core.internal.storage;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;

/** Makes many independent calls to a store, a few dozen at a time. */
public final class ParallelCalls {
  private static final int AT_ONCE = 32;

  /** The call for one item. */
  @FunctionalInterface
  public interface Call<T, R> {
    R on(T item) throws IOException;
  }

  private ParallelCalls() {}

  /** Returns the results in the order of the items, or throws the first failure. */
  public static <T, R> List<R> map(Location store, Collection<T> items, Call<T, R> call)
      throws IOException {
    List<R> results = new ArrayList<>();
    Deque<BackgroundCall<R>> running = new ArrayDeque<>();
    for (T item : items) {
      running.add(BackgroundCall.start(store, () -> call.on(item)));
      if (running.size() == AT_ONCE) {
        results.add(running.remove().await());
      }
    }
    for (BackgroundCall<R> last : running) {
      results.add(last.await());
    }
    return results;
  }
}
