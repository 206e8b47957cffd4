package dev.flinkdelta.core.internal.storage;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A file or folder as a listing reports it.
 *
 * @param modificationTime in epoch milliseconds
 * @param etag on stores that have one
 */
public record FileInfo(
    Location location, long size, long modificationTime, boolean directory, @Nullable String etag)
    implements Serializable {
  public FileInfo(Location location, long size, long modificationTime, boolean directory) {
    this(location, size, modificationTime, directory, null);
  }

  public String name() {
    return location.name();
  }

  /** Tells whether two reports are of one write. Object stores round times in some replies. */
  public boolean isSameFile(FileInfo other) {
    return location.equals(other.location)
        && size == other.size
        && ((etag != null && other.etag != null)
            ? etag.equals(other.etag)
            : modificationTime == other.modificationTime);
  }
}
