package dev.flinkdelta.core.internal.storage;

import java.io.IOException;

/** A write failed before it could take effect. */
public final class NotWrittenException extends IOException {
  private static final long serialVersionUID = 1L;

  public NotWrittenException(Location file, Throwable cause) {
    super("Cannot write " + file + ": " + cause, cause);
  }
}
