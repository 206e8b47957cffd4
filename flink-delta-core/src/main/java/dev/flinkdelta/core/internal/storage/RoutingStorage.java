package dev.flinkdelta.core.internal.storage;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Borrows a client for each call, by the file's scheme, since a shallow clone's files can be
 * anywhere. An open file keeps its client until it is closed.
 */
public final class RoutingStorage implements Storage {
  private static final Storage DISK = new LocalStorage();

  private final StorageClients clients;
  private final Options options;
  private final Consumer<Map<String, String>> onRefusal;

  /** Gives the {@code fs.*} options that hold now. */
  public interface Options {
    Map<String, String> get() throws IOException;
  }

  private interface Call<T> {
    T on(Storage storage) throws IOException;
  }

  private interface VoidCall {
    void on(Storage storage) throws IOException;
  }

  /**
   * If the store refuses a call's credentials and the backend then gives new ones, the call is made
   * again.
   */
  public RoutingStorage(
      StorageClients clients, Options options, Consumer<Map<String, String>> onRefusal) {
    this.onRefusal = onRefusal;
    this.clients = clients;
    this.options = options;
  }

  private <T> T call(Location location, Call<T> call) throws IOException {
    if (location.isLocal()) {
      return call.on(DISK);
    }
    Map<String, String> current = options.get();
    try {
      return call(current, location, call);
    } catch (IOException e) {
      return again(current, e, location, call);
    }
  }

  private <T> T call(Map<String, String> with, Location location, Call<T> call) throws IOException {
    try (StorageClients.Lease lease = clients.borrow(with)) {
      return call.on(lease.storage(location.scheme()));
    }
  }

  /** Repeats a call that failed for its credentials, if there are new ones, and else fails. */
  private <T> T again(
      Map<String, String> used, IOException failure, Location location, Call<T> call)
      throws IOException {
    Map<String, String> renewed = renewed(used, failure);
    try {
      return call(renewed, location, call);
    } catch (NotWrittenException e) {
      // The second try wrote nothing, but the first may have, so report the first failure.
      failure.addSuppressed(e);
      throw failure;
    }
  }

  private Map<String, String> renewed(Map<String, String> used, IOException failure)
      throws IOException {
    if (isRefusal(failure)) {
      onRefusal.accept(used);
      Map<String, String> renewed = options.get();
      if (!renewed.equals(used)) {
        return renewed;
      }
    }
    throw failure;
  }

  /** S3 answers an expired token with 400, whose class goes by name as hadoop-aws is optional. */
  private static boolean isRefusal(@Nullable Throwable failure) {
    return failure != null
        && (failure instanceof AccessDeniedException
            || failure.getClass().getSimpleName().equals("AWSBadRequestException")
            || GcsConnector.isRefusal(failure)
            || isRefusal(failure.getCause()));
  }

  private void run(Location location, VoidCall action) throws IOException {
    call(
        location,
        storage -> {
          action.on(storage);
          return true;
        });
  }

  /** Opens a file, and hands it a lease of its own. */
  private <T> T open(Location file, Call<T> open, BiFunction<T, Map<String, String>, T> leased)
      throws IOException {
    if (file.isLocal()) {
      return open.on(DISK);
    }
    Function<Map<String, String>, Call<T>> opening =
        with -> storage -> leased.apply(open.on(storage), with);
    Map<String, String> current = options.get();
    try {
      return call(current, file, opening.apply(current));
    } catch (IOException e) {
      Map<String, String> renewed = renewed(current, e);
      return call(renewed, file, opening.apply(renewed));
    }
  }

  @Override
  public ReadableFile open(Location file) throws IOException {
    return open(file, storage -> storage.open(file), LeasedInput::new);
  }

  @Override
  public ReadableFile open(Location file, long size) throws IOException {
    return open(file, storage -> storage.open(file, size), LeasedInput::new);
  }

  @Override
  public byte[] readAll(Location file) throws IOException {
    return call(file, storage -> storage.readAll(file));
  }

  @Override
  public byte[] readAll(FileInfo file) throws IOException {
    return call(file.location(), storage -> storage.readAll(file));
  }

  @Override
  public OutputStream create(Location file) throws IOException {
    return open(
        file,
        storage -> storage.create(file),
        (out, with) -> new LeasedOutput(out, clients.borrow(with)));
  }

  @Override
  public boolean isSingleWriter(Location file) throws IOException {
    return call(file, storage -> storage.isSingleWriter(file));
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
  public Optional<List<FileInfo>> listAfter(Location folder, String name, int limit)
      throws IOException {
    return call(folder, storage -> storage.listAfter(folder, name, limit));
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

  private final class LeasedInput implements ReadableFile {
    private final ReadableFile file;
    private final Map<String, String> openedWith;
    private final StorageClients.Lease lease;

    LeasedInput(ReadableFile file, Map<String, String> openedWith) {
      this.file = file;
      this.openedWith = openedWith;
      this.lease = clients.borrow(openedWith);
    }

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
      try {
        file.readFully(position, target, offset, length);
      } catch (IOException e) {
        // A slow reader can keep a file open for longer than its credentials last.
        again(
            openedWith,
            e,
            location(),
            storage -> {
              try (ReadableFile reopened = storage.open(location(), size())) {
                reopened.readFully(position, target, offset, length);
                return true;
              }
            });
      }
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
