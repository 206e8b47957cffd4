package dev.flinkdelta.core.internal.action;

import dev.flinkdelta.core.internal.storage.Location;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The identity of a logical file: its path, however the log spelled it, and its deletion vector.
 *
 * @param path unescaped; relative to the root if it lies below it
 */
public record FileKey(String path, @Nullable String vectorId) implements Serializable {
  public static FileKey of(Location root, FileAction file) {
    DeletionVector vector = file.deletionVector();
    return new FileKey(canonicalPath(root, file.path()), vector == null ? null : vector.uniqueId());
  }

  public static String canonicalPath(Location root, String logPath) {
    if (!logPath.startsWith("/") && !logPath.contains(":/")) {
      return Location.unescape(logPath);
    }
    Location file = root.resolve(logPath);
    return root.relativize(file).orElseGet(file::toString);
  }
}
