package dev.flinkdelta.source.internal.split;

import java.io.IOException;

/** Knows where a split's files are and which columns to read from them. */
public interface SplitOpener {
  SplitRows open(FileSplit split) throws IOException;

  /** Releases what was kept from one split for the next. */
  default void close() {}
}
