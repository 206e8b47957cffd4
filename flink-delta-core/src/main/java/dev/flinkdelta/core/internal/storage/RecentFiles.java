package dev.flinkdelta.core.internal.storage;

import java.io.IOException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of the small files that one client read last. Planning a query opens a table several
 * times, and each task of a sink reads the same commits.
 *
 * <p>A file is known by its ETag, so one that was written again is never taken for the old one.
 */
final class RecentFiles {
  private static final long MAX_BYTES = 8 << 20;
  private static final int MAX_FILES = 256;

  private record Key(Location location, String etag) {}

  private final Map<Key, byte[]> files = new LinkedHashMap<>(16, 0.75f, true);
  private long bytes;

  /** Returns a file's bytes, which the caller must not change. */
  byte[] read(FileInfo file, BackgroundCall.Work<byte[]> fetch) throws IOException {
    String etag = file.etag();
    if (etag == null) {
      return fetch.run();
    }
    Key key = new Key(file.location(), etag);
    byte[] content = get(key);
    if (content == null) {
      content = fetch.run();
      put(key, content);
    }
    return content;
  }

  private synchronized byte @Nullable [] get(Key key) {
    return files.get(key);
  }

  private synchronized void put(Key key, byte[] content) {
    if (files.putIfAbsent(key, content) == null) {
      bytes += content.length;
    }
    Iterator<byte[]> oldest = files.values().iterator();
    while (bytes > MAX_BYTES || files.size() > MAX_FILES) {
      bytes -= oldest.next().length;
      oldest.remove();
    }
  }
}
