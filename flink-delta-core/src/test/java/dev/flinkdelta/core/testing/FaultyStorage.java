package dev.flinkdelta.core.testing;

import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.LocalStorage;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.ReadableFile;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.core.internal.storage.StorageProvider;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The local disk under the scheme {@code faulty}, with a hook around each call to inject faults.
 */
public class FaultyStorage implements Storage, StorageProvider {
  /** The option that names the folder whose hook hears of the client's closing. */
  public static final String WATCHED_FOLDER = "fs.faulty.watched";

  private static final Map<String, Hook> HOOKS = new ConcurrentHashMap<>();

  private final Storage disk = new LocalStorage();
  private Optional<Location> watched = Optional.empty();

  /** The moments at which a hook runs. {@code AFTER_PUT_IF_ABSENT} is after the file has landed. */
  public enum Call {
    OPEN,
    CREATE,
    PUT_IF_ABSENT,
    AFTER_PUT_IF_ABSENT,
    PUT,
    STAT,
    LIST,
    DELETE,
    CLOSE,
    /**
     * Checksum files have calls of their own, so that a hook meant for commits does not meet them.
     */
    READ_CHECKSUM,
    WRITE_CHECKSUM
  }

  /** May throw, block, or act as another writer. */
  public interface Hook {
    void on(Call call, Location file) throws IOException;
  }

  /** Returns the path under which a local folder is reached through a hook. */
  public static String at(Path folder, Hook hook) {
    HOOKS.put(folder.toAbsolutePath() + "/", hook);
    return "faulty://" + folder.toAbsolutePath();
  }

  public static boolean isCommit(Location file) {
    return file.name().matches("\\d{20}\\.json");
  }

  private static boolean isChecksum(Location file) {
    return file.name().endsWith(".crc");
  }

  private static Location hooked(Call call, Location file) throws IOException {
    for (Map.Entry<String, Hook> hook : HOOKS.entrySet()) {
      if ((file.path() + "/").startsWith(hook.getKey())) {
        hook.getValue().on(call, file);
      }
    }
    return file;
  }

  @Override
  public boolean serves(String scheme) {
    return scheme.equals("faulty");
  }

  @Override
  public Storage open(Map<String, String> options) {
    watched = Optional.ofNullable(options.get(WATCHED_FOLDER)).map(Location::parse);
    return this;
  }

  @Override
  public void close() throws IOException {
    if (watched.isPresent()) {
      hooked(Call.CLOSE, watched.get());
    }
  }

  @Override
  public ReadableFile open(Location file) throws IOException {
    return disk.open(hooked(isChecksum(file) ? Call.READ_CHECKSUM : Call.OPEN, file));
  }

  @Override
  public OutputStream create(Location file) throws IOException {
    return disk.create(hooked(Call.CREATE, file));
  }

  @Override
  public void putIfAbsent(Location file, Content content) throws IOException {
    if (isChecksum(file)) {
      disk.putIfAbsent(hooked(Call.WRITE_CHECKSUM, file), content);
      return;
    }
    disk.putIfAbsent(hooked(Call.PUT_IF_ABSENT, file), content);
    hooked(Call.AFTER_PUT_IF_ABSENT, file);
  }

  @Override
  public void put(Location file, Content content) throws IOException {
    disk.put(hooked(Call.PUT, file), content);
  }

  @Override
  public Optional<FileInfo> stat(Location file) throws IOException {
    return disk.stat(hooked(Call.STAT, file));
  }

  @Override
  public List<FileInfo> list(Location folder, String fromName) throws IOException {
    return disk.list(hooked(Call.LIST, folder), fromName);
  }

  @Override
  public boolean delete(Location file) throws IOException {
    return disk.delete(hooked(Call.DELETE, file));
  }

  @Override
  public void deleteRecursively(Location folder) throws IOException {
    disk.deleteRecursively(hooked(Call.DELETE, folder));
  }

  @Override
  public void createFolder(Location folder) throws IOException {
    disk.createFolder(folder);
  }

  @Override
  public void rename(Location from, Location to) throws IOException {
    disk.rename(from, to);
  }
}
