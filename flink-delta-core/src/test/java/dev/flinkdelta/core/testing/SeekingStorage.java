package dev.flinkdelta.core.testing;

import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.core.internal.storage.StorageProvider;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** The local disk under the scheme {@code seeking}, which lists from a name on as S3 does. */
public final class SeekingStorage implements StorageProvider {
  private static final Map<String, AtomicLong> LISTED = new ConcurrentHashMap<>();

  public static String at(Path folder) {
    return "seeking://" + folder.toAbsolutePath();
  }

  /** Returns how many names were listed in a folder since this was last asked. */
  public static long takeListed(Location folder) {
    return counter(folder).getAndSet(0);
  }

  private static AtomicLong counter(Location folder) {
    return LISTED.computeIfAbsent(folder.path(), path -> new AtomicLong());
  }

  @Override
  public boolean serves(String scheme) {
    return scheme.equals("seeking");
  }

  @Override
  public Storage open(Map<String, String> options) {
    return new FaultyStorage() {
      @Override
      public List<FileInfo> list(Location folder, String fromName) throws IOException {
        return counted(folder, super.list(folder, fromName));
      }

      @Override
      public Optional<List<FileInfo>> listAfter(Location folder, String name, int limit)
          throws IOException {
        return Optional.of(
            counted(
                folder,
                super.list(folder, name + "\0").stream()
                    .filter(entry -> !entry.directory())
                    .limit(limit)
                    .toList()));
      }
    };
  }

  private static List<FileInfo> counted(Location folder, List<FileInfo> entries) {
    counter(folder).addAndGet(entries.size());
    return entries;
  }
}
