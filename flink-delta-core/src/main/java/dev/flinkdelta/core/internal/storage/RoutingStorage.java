package dev.flinkdelta.core.internal.storage;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

/**
 * Borrows a client for each call, by the file's scheme, since a shallow clone's files can be
 * anywhere. An open file keeps its client until it is closed.
 */
public final class RoutingStorage implements Storage {
  private static final Storage DISK = new LocalStorage();

  private final StorageClients clients;
  private final Options options;

  /** Gives the {@code fs.*} options that hold now. */
  public interface Options {
    Map<String, String> get() throws IOException;
  }

  private interface Call<T> {
    T on(Storage storage) throws IOException;
  }

  private interface Action {
    void on(Storage storage) throws IOException;
  }

  public RoutingStorage(StorageClients clients, Options options) {
    this.clients = clients;
    this.options = options;
  }

  private <T> T call(Location location, Call<T> call) throws IOException {
    if (location.isLocal()) {
      return call.on(DISK);
    }
    try (StorageClients.Lease lease = clients.borrow(options.get())) {
      return call.on(lease.storage(location.scheme()));
    }
  }

  private void run(Location location, Action action) throws IOException {
    call(
        location,
        storage -> {
          action.on(storage);
          return true;
        });
  }

  /** Opens a file, and hands it a lease of its own. */
  private <T> T open(Location file, Call<T> open, BiFunction<T, StorageClients.Lease, T> leased)
      throws IOException {
    if (file.isLocal()) {
      return open.on(DISK);
    }
    Map<String, String> current = options.get();
    try (StorageClients.Lease lease = clients.borrow(current)) {
      return leased.apply(open.on(lease.storage(file.scheme())), clients.borrow(current));
    }
  }

  @Override
  public ReadableFile open(Location file) throws IOException {
    return open(file, storage -> storage.open(file), LeasedInput::new);
  }

  @Override
  public byte[] readAll(Location file) throws IOException {
    return call(file, storage -> storage.readAll(file));
  }

  @Override
  public OutputStream create(Location file) throws IOException {
    return open(file, storage -> storage.create(file), LeasedOutput::new);
  }

  @Override
  public void putIfAbsent(Location file, Content content) throws IOException {
    run(file, storage -> storage.putIfAbsent(file, content));
  }

  @Override
  public void put(Location file, Content content) throws IOException {
    run(file, storage -> storage.put(file, content));
  }

  @Override
  public Optional<FileInfo> stat(Location file) throws IOException {
    return call(file, storage -> storage.stat(file));
  }

  @Override
  public List<FileInfo> list(Location folder, String fromName) throws IOException {
    return call(folder, storage -> storage.list(folder, fromName));
  }

  @Override
  public boolean delete(Location file) throws IOException {
    return call(file, storage -> storage.delete(file));
  }

  @Override
  public void deleteRecursively(Location folder) throws IOException {
    run(folder, storage -> storage.deleteRecursively(folder));
  }

  @Override
  public void createFolder(Location folder) throws IOException {
    run(folder, storage -> storage.createFolder(folder));
  }

  @Override
  public void rename(Location from, Location to) throws IOException {
    run(from, storage -> storage.rename(from, to));
  }

  private record LeasedInput(ReadableFile file, StorageClients.Lease lease)
      implements ReadableFile {
    @Override
    public Location location() {
      return file.location();
    }

    @Override
    public long size() {
      return file.size();
    }

    @Override
    public void readFully(long position, byte[] target, int offset, int length) throws IOException {
      file.readFully(position, target, offset, length);
    }

    @Override
    public void close() throws IOException {
      try (lease) {
        file.close();
      }
    }
  }

  private static final class LeasedOutput extends FilterOutputStream {
    private final StorageClients.Lease lease;

    LeasedOutput(OutputStream out, StorageClients.Lease lease) {
      super(out);
      this.lease = lease;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      out.write(bytes, offset, length);
    }

    @Override
    public void close() throws IOException {
      try (lease) {
        out.close();
      }
    }
  }
}
