package dev.flinkdelta.sharing.internal.server.files;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.sharing.internal.server.config.TableConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The folders that a table's files may lie in, and the files' names within them.
 *
 * <p>A log can name any file. Without this limit, whoever can write to a table could have the
 * server hand out all that it can read.
 */
public final class AllowedFolders {
  private final TableRef table;
  private final List<Location> folders;

  private AllowedFolders(TableRef table, List<Location> others) {
    this.table = table;
    this.folders = Stream.concat(Stream.of(table.root()), others.stream()).toList();
  }

  public static AllowedFolders ofSource(TableConfig config) {
    return new AllowedFolders(config.source(), config.auxiliaryLocations());
  }

  /**
   * Returns the folders whose files may be served. For a view, they do not include its source
   * table.
   */
  public static AllowedFolders served(TableConfig config) {
    TableConfig.View view = config.view();
    return view == null
        ? ofSource(config)
        : new AllowedFolders(config.source().at(view.location()), List.of());
  }

  TableRef table() {
    return table;
  }

  List<Location> folders() {
    return folders;
  }

  /** Returns a file's path below the first folder, or {@code /N/path} below another. */
  public String name(Location file) {
    for (int i = 0; i < folders.size(); i++) {
      Optional<String> below = folders.get(i).relativize(file);
      if (below.isPresent() && !("/" + below.get()).contains("/../")) {
        return i == 0 ? below.get() : "/" + i + "/" + below.get();
      }
    }
    throw outside(file);
  }

  Location locate(String name) {
    if (!name.startsWith("/")) {
      return folders.get(0).child(name);
    }
    int end = name.indexOf('/', 1);
    return folders.get(Integer.parseInt(name.substring(1, end))).child(name.substring(end + 1));
  }

  /** Refuses a file that is about to be read, if its path or a symbolic link leads elsewhere. */
  public void checkInside(Location file) throws IOException {
    name(file);
    if (!file.isLocal()) {
      return;
    }
    Path real = Path.of(file.path()).toRealPath();
    for (Location folder : folders) {
      Path local = Path.of(folder.toString());
      if (folder.isLocal() && Files.exists(local) && real.startsWith(local.toRealPath())) {
        return;
      }
    }
    throw outside(Location.of(real));
  }

  private DeltaException outside(Location file) {
    return new DeltaException(
        "Cannot share "
            + table
            + ": its file "
            + file
            + " lies outside it. If that is meant, as in a"
            + " shallow clone, list the folder in 'auxiliaryLocations'.");
  }
}
