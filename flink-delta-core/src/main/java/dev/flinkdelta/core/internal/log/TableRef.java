package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.RoutingStorage;
import dev.flinkdelta.core.internal.storage.Storage;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;

/**
 * Where a table is and how to reach it. This is what travels in a job graph.
 *
 * @param fsOptions the {@code fs.*} options; they hold secrets, so keep them out of state and text
 */
public record TableRef(Location root, Map<String, String> fsOptions) implements Serializable {
  public TableRef {
    fsOptions = Map.copyOf(fsOptions);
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

  /** Returns another table that is reached with the same options. */
  public TableRef at(Location otherRoot) {
    return new TableRef(otherRoot, fsOptions);
  }

  /** Opens the log. */
  public DeltaLog log() {
    return new DeltaLog(this);
  }

  /** Returns the storage for these options, which is shared and must not be closed. */
  public Storage storage() {
    return RoutingStorage.shared(fsOptions);
  }

  @Override
  public String toString() {
    return root.toString();
  }
}
