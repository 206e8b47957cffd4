package dev.flinkdelta.core.internal.storage;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;

/** Picks the storage by each file's scheme, since a shallow clone's files can be anywhere. */
public final class RoutingStorage implements Storage {
  private static final Map<Map<String, String>, RoutingStorage> SHARED = new ConcurrentHashMap<>();

  private final Map<String, String> options;
  private final Map<String, Storage> byScheme = new ConcurrentHashMap<>();

  private RoutingStorage(Map<String, String> options) {
    this.options = options;
  }

  public static Storage shared(Map<String, String> options) {
    return SHARED.computeIfAbsent(options, RoutingStorage::new);
  }

  private Storage of(Location location) {
    return byScheme.computeIfAbsent(location.scheme(), this::connect);
  }

  private Storage connect(String scheme) {
    if (scheme.equals("file")) {
      return new LocalStorage();
    }
    for (StorageProvider provider :
        ServiceLoader.load(StorageProvider.class, getClass().getClassLoader())) {
      if (provider.serves(scheme)) {
        return provider.open(options);
      }
    }
    return OwnClassLoader.around(new HadoopStorage(scheme, options));
  }

  @Override
  public ReadableFile open(Location file) throws IOException {
    return of(file).open(file);
  }

  @Override
  public byte[] readAll(Location file) throws IOException {
    return of(file).readAll(file);
  }

  @Override
  public OutputStream create(Location file) throws IOException {
    return of(file).create(file);
  }

  @Override
  public void putIfAbsent(Location file, Content content) throws IOException {
    of(file).putIfAbsent(file, content);
  }

  @Override
  public void put(Location file, Content content) throws IOException {
    of(file).put(file, content);
  }

  @Override
  public Optional<FileInfo> stat(Location file) throws IOException {
    return of(file).stat(file);
  }

  @Override
  public List<FileInfo> list(Location folder, String fromName) throws IOException {
    return of(folder).list(folder, fromName);
  }

  @Override
  public boolean delete(Location file) throws IOException {
    return of(file).delete(file);
  }

  @Override
  public void deleteRecursively(Location folder) throws IOException {
    of(folder).deleteRecursively(folder);
  }

  @Override
  public void createFolder(Location folder) throws IOException {
    of(folder).createFolder(folder);
  }

  @Override
  public void rename(Location from, Location to) throws IOException {
    of(from).rename(from, to);
  }
}
