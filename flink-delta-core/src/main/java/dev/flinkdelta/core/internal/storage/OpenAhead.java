package dev.flinkdelta.core.internal.storage;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens files in order, and the next few in the background. One thread drives it. */
public final class OpenAhead<T extends Closeable> implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(OpenAhead.class);

  private static final int REMOTE_DEPTH = 8;

  private final ParallelCalls<T> calls;

  /**
   * Prepares to open files.
   *
   * @param depth how many may be opened before their turn
   */
  public <F> OpenAhead(List<F> files, int depth, ParallelCalls.Call<F, T> opener) {
    calls = new ParallelCalls<>(files, depth, opener, OpenAhead::closeUnused);
  }

  /** Returns the depth that suits the store of a table. */
  public static int depthFor(Location table) {
    return table.isLocal() ? 0 : REMOTE_DEPTH;
  }

  /** Returns the next file, which the caller closes. A failure to open it is thrown only now. */
  public T next() throws IOException {
    return calls.next();
  }

  /** Closes the files that were opened and not taken. */
  @Override
  public void close() {
    calls.close();
  }

  private static void closeUnused(Closeable file) {
    try {
      file.close();
    } catch (IOException e) {
      LOG.debug("Could not close a file that was never read.", e);
    }
  }
}
