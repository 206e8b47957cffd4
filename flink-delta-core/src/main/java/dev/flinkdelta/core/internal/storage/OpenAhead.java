package dev.flinkdelta.core.internal.storage;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens files in order, and the next few in the background. One thread drives it. */
public final class OpenAhead<T extends Closeable> implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(OpenAhead.class);

  private static final int REMOTE_DEPTH = 8;

  private final Iterator<BackgroundCall.Work<T>> waiting;
  private final int depth;
  private final Deque<BackgroundCall<T>> started = new ArrayDeque<>();

  /** Opens one file. With a depth above 0, several threads call it at once. */
  @FunctionalInterface
  public interface Opener<F, T> {
    T open(F file) throws IOException;
  }

  /**
   * Prepares to open files.
   *
   * @param depth how many may be opened before their turn
   */
  public <F> OpenAhead(List<F> files, int depth, Opener<F, T> opener) {
    this.waiting =
        files.stream().<BackgroundCall.Work<T>>map(file -> () -> opener.open(file)).iterator();
    this.depth = depth;
  }

  /** Returns the depth that suits the store of a table. */
  public static int depthFor(Location table) {
    return table.isLocal() ? 0 : REMOTE_DEPTH;
  }

  /** Returns the next file, which the caller closes. A failure to open it is thrown only now. */
  public T next() throws IOException {
    BackgroundCall<T> first = started.peek();
    if (first == null) {
      BackgroundCall.Work<T> own = waiting.next();
      fill(depth);
      return own.run();
    }
    fill(depth + 1);
    T opened = first.await();
    started.remove();
    return opened;
  }

  private void fill(int calls) {
    while (started.size() < calls && waiting.hasNext()) {
      started.add(BackgroundCall.start(waiting.next()));
    }
  }

  /** Closes the files that were opened and not taken. */
  @Override
  public void close() {
    started.forEach(call -> call.abandon(OpenAhead::closeUnused));
    started.clear();
  }

  private static void closeUnused(Closeable file) {
    try {
      file.close();
    } catch (IOException e) {
      LOG.debug("Could not close a file that was never read.", e);
    }
  }
}
