package dev.flinkdelta.core.internal.storage;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;

/**
 * Makes a call to a store for each of many items, and hands out the results in order. While the
 * caller has one result, the next few calls run in the background. One thread drives it.
 */
public final class ParallelCalls<R> implements AutoCloseable {
  private static final int AT_ONCE = 32;

  private final Iterator<BackgroundCall.Work<R>> waiting;
  private final int depth;
  private final Consumer<R> discard;
  private final Deque<BackgroundCall<R>> started = new ArrayDeque<>();

  /** The call for one item. With a depth above 0, several threads make it at once. */
  @FunctionalInterface
  public interface Call<T, R> {
    R on(T item) throws IOException;
  }

  /**
   * Prepares the calls.
   *
   * @param depth how many may be made before their turn
   * @param discard cleans up a result that is never taken
   */
  <T> ParallelCalls(Collection<T> items, int depth, Call<T, R> call, Consumer<R> discard) {
    this.waiting =
        items.stream().<BackgroundCall.Work<R>>map(item -> () -> call.on(item)).iterator();
    this.depth = depth;
    this.discard = discard;
  }

  /**
   * Returns the results in the order of the items, or throws the first failure. Calls to a remote
   * store run a few dozen at a time, and those under way at a failure are not waited for.
   */
  public static <T, R> List<R> map(Location store, Collection<T> items, Call<T, R> call)
      throws IOException {
    List<R> results = new ArrayList<>();
    int depth = store.isLocal() ? 0 : AT_ONCE - 1;
    try (ParallelCalls<R> calls = new ParallelCalls<>(items, depth, call, unused -> {})) {
      while (results.size() < items.size()) {
        results.add(calls.next());
      }
    }
    return results;
  }

  /** Returns the next result. A failure of its call is thrown only now. */
  R next() throws IOException {
    BackgroundCall<R> first = started.peek();
    if (first == null) {
      BackgroundCall.Work<R> own = waiting.next();
      fill(depth);
      return own.run();
    }
    fill(depth + 1);
    R result = first.await();
    started.remove();
    return result;
  }

  private void fill(int calls) {
    while (started.size() < calls && waiting.hasNext()) {
      started.add(BackgroundCall.start(waiting.next()));
    }
  }

  /** Abandons the calls whose results were not taken. */
  @Override
  public void close() {
    started.forEach(call -> call.abandon(discard));
    started.clear();
  }
}
