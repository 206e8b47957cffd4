package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.RoutingStorage;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.core.internal.storage.StorageClients;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;

/**
 * A table's handle: where it is, how to reach its files, and who orders its commits. It is the only
 * way to open a log, and it is what travels in a job graph.
 *
 * @param fsOptions the {@code fs.*} options; they hold secrets, so keep them out of state and text
 */
public record TableRef(Location root, Map<String, String> fsOptions, LogBackend backend)
    implements Serializable {
  public TableRef {
    fsOptions = Map.copyOf(fsOptions);
  }

  /** Makes the handle of a table that is known only by its path. */
  public TableRef(Location root, Map<String, String> fsOptions) {
    this(root, fsOptions, FileSystemBackend.INSTANCE);
  }

  public static TableRef of(String path) {
    return of(path, Map.of());
  }

  /** Takes the {@code fs.*} entries of the options, and ignores the rest. */
  public static TableRef of(String path, Map<String, String> options) {
    Map<String, String> fsOptions = new HashMap<>(options);
    fsOptions.keySet().removeIf(key -> !key.startsWith("fs."));
    return new TableRef(Location.parse(path), fsOptions);
  }

  /** Returns this table for its own root, and else a table by path with the same options. */
  public TableRef at(Location otherRoot) {
    return otherRoot.equals(root) ? this : new TableRef(otherRoot, fsOptions);
  }

  /** Returns the same table with more {@code fs.*} options, which take precedence. */
  public TableRef withFsOptions(Map<String, String> more) {
    Map<String, String> all = new HashMap<>(fsOptions);
    all.putAll(more);
    return new TableRef(root, all, backend);
  }

  /** Returns the same folder and options under another backend. */
  public TableRef withBackend(LogBackend other) {
    return new TableRef(root, fsOptions, other);
  }

  public DeltaLog log() {
    return new DeltaLog(this);
  }

  /** Returns the table's storage. It needs no closing, as it borrows a client for each call. */
  public Storage storage() {
    return new RoutingStorage(
        StorageClients.OF_PROCESS,
        () -> backend.storageOptions(this),
        refused -> backend.storageRefused(this, refused));
  }

  /** Keeps the store's client open for a part of a job, which closes the lease when it ends. */
  public StorageClients.Lease ownStorage() {
    return StorageClients.OF_PROCESS.own(fsOptions);
  }

  @Override
  public String toString() {
    return root.toString();
  }
}
