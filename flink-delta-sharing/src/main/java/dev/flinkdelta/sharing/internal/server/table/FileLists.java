package dev.flinkdelta.sharing.internal.server.table;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import dev.flinkdelta.sharing.internal.server.config.TableConfig;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The shared files of the versions that were queried last, on local disk.
 *
 * <p>A version's log is replayed once however many clients ask, and the heap holds no list, so
 * neither large tables nor slow clients fill it.
 */
public final class FileLists implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(FileLists.class);
  private static final int BUFFER_BYTES = 64 << 10;
  private static final int REPLAYS_AT_ONCE = 3;

  private final int capacity;
  private final Semaphore replays = new Semaphore(REPLAYS_AT_ONCE, true);
  private final Map<String, FileList> recent = new LinkedHashMap<>(16, 0.75f, true);

  public FileLists(int capacity) {
    this.capacity = capacity;
  }

  /** Returns a version's list, which stays until it is closed. */
  public FileList open(TableConfig config, Snapshot snapshot) throws IOException {
    // The key includes the commit time, because a table restored from a backup reuses version
    // numbers.
    FileList list =
        acquire(
            config.name()
                + " "
                + snapshot
                + " "
                + snapshot.metadata().id()
                + " "
                + snapshot.timestamp());
    try {
      list.fill(config, snapshot);
      return list;
    } catch (IOException | RuntimeException e) {
      list.close();
      throw e;
    }
  }

  private synchronized FileList acquire(String key) {
    FileList list = recent.computeIfAbsent(key, absent -> new FileList());
    list.users++;
    if (recent.size() > capacity) {
      Iterator<FileList> oldest = recent.values().iterator();
      oldest.next().close();
      oldest.remove();
    }
    return list;
  }

  @Override
  public synchronized void close() {
    recent.values().forEach(FileList::close);
    recent.clear();
  }

  /** The files of one version. */
  public final class FileList implements AutoCloseable {
    /** How many users hold the list. The cache itself counts as one. */
    private int users = 1;

    private volatile @Nullable Path file;

    private synchronized void fill(TableConfig config, Snapshot snapshot) throws IOException {
      if (file != null) {
        return;
      }
      FileVisibility visibility = new FileVisibility(config, snapshot.table(), snapshot.metadata());
      Path target = Files.createTempFile("flink-delta-share-", ".files");
      replays.acquireUninterruptibly();
      try (CloseableIterator<ServedFile> files = snapshot.files().mapNonNull(visibility::share);
          DataOutputStream out =
              new DataOutputStream(
                  new BufferedOutputStream(Files.newOutputStream(target), BUFFER_BYTES))) {
        while (files.hasNext()) {
          byte[] bytes = files.next().toBytes();
          out.writeInt(bytes.length);
          out.write(bytes);
        }
        out.writeInt(0);
        out.flush();
        file = target;
      } finally {
        replays.release();
        if (file == null) {
          Files.deleteIfExists(target);
        }
      }
    }

    public CloseableIterator<ServedFile> files() throws IOException {
      Path path = requireNonNull(file);
      DataInputStream in;
      try {
        in = new DataInputStream(new BufferedInputStream(Files.newInputStream(path), BUFFER_BYTES));
      } catch (NoSuchFileException e) {
        // Something cleaned the temporary folder. The client's retry fills the list again.
        synchronized (FileLists.this) {
          if (recent.values().remove(this)) {
            close();
          }
        }
        throw e;
      }
      return CloseableIterator.pulling(() -> next(in), () -> quietly(in));
    }

    @Override
    public void close() {
      synchronized (FileLists.this) {
        Path path = file;
        if (--users == 0 && path != null) {
          quietly(() -> Files.deleteIfExists(path));
        }
      }
    }
  }

  private static @Nullable ServedFile next(DataInputStream in) {
    try {
      byte[] bytes = new byte[in.readInt()];
      in.readFully(bytes);
      return bytes.length == 0 ? null : new ServedFile(ByteBuffer.wrap(bytes));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void quietly(Closeable step) {
    try {
      step.close();
    } catch (IOException e) {
      LOG.warn("Cannot release a list of files.", e);
    }
  }
}
