package dev.flinkdelta.core.internal.storage;

import java.io.Serializable;

/** A file or folder as a listing reports it. Times are epoch milliseconds. */
public record FileInfo(Location location, long size, long modificationTime, boolean directory)
    implements Serializable {
  public String name() {
    return location.name();
  }
}
