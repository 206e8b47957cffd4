package dev.flinkdelta.core.internal.storage;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A lazy sequence that holds files open until it ends or is closed. */
public interface CloseableIterator<T> extends Iterator<T>, AutoCloseable {
  @Override
  void close();

  /** Reads the rest into a list, and closes. */
  default List<T> toList() {
    List<T> all = new ArrayList<>();
    drain(all::add);
    return all;
  }

  /** Hands the rest to a consumer, and closes. */
  default void drain(Consumer<? super T> consumer) {
    try {
      forEachRemaining(consumer);
    } finally {
      close();
    }
  }

  /** Maps each item, and leaves out those that map to null. */
  default <R> CloseableIterator<R> mapNonNull(Function<? super T, @Nullable R> change) {
    return pulling(
        () -> {
          while (hasNext()) {
            R result = change.apply(next());
            if (result != null) {
              return result;
            }
          }
          return null;
        },
        this::close);
  }

  static <T> CloseableIterator<T> of(Iterable<T> items) {
    Iterator<T> source = items.iterator();
    return pulling(() -> source.hasNext() ? source.next() : null, () -> {});
  }

  /** Opens a sequence for each part in turn, so that one is open at a time. */
  static <P, T> CloseableIterator<T> concat(
      Iterable<P> parts, Function<P, CloseableIterator<T>> open) {
    Iterator<P> remaining = parts.iterator();
    AtomicReference<CloseableIterator<T>> current = new AtomicReference<>(of(List.of()));
    return pulling(
        () -> {
          CloseableIterator<T> part = requireNonNull(current.getPlain());
          while (!part.hasNext()) {
            part.close();
            if (!remaining.hasNext()) {
              return null;
            }
            part = open.apply(remaining.next());
            current.set(part);
          }
          return part.next();
        },
        () -> requireNonNull(current.get()).close());
  }

  /** Returns what a supplier gives until it gives null. The closer may run more than once. */
  static <T> CloseableIterator<T> pulling(Supplier<@Nullable T> supplier, Runnable closer) {
    return new CloseableIterator<>() {
      private @Nullable T ahead;
      private boolean ended;

      @Override
      public boolean hasNext() {
        if (ahead == null && !ended) {
          ahead = supplier.get();
          ended = ahead == null;
        }
        return ahead != null;
      }

      @Override
      public T next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        T item = requireNonNull(ahead);
        ahead = null;
        return item;
      }

      @Override
      public void close() {
        ended = true;
        closer.run();
      }
    };
  }
}
