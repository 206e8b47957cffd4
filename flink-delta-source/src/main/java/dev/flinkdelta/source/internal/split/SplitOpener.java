package dev.flinkdelta.source.internal.split;

import java.io.IOException;
import org.roaringbitmap.RoaringBitmap;

/** Knows where a split's files are and which columns to read from them. */
public interface SplitOpener {
  SplitRows open(FileSplit split) throws IOException;

  /** Returns the positions that a split leaves out, without opening its data file. */
  RoaringBitmap deletedRows(FileSplit split);

  /** Releases what was kept from one split for the next. */
  default void close() {}
}
