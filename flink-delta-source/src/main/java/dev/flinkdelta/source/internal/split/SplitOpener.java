package dev.flinkdelta.source.internal.split;

import dev.flinkdelta.core.internal.storage.OpenAhead;
import java.io.IOException;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** Knows where a split's files are and which columns to read from them. */
public interface SplitOpener {
  SplitRows open(FileSplit split) throws IOException;

  /** Opens splits in their order, perhaps before their turn. */
  default OpenAhead<SplitRows> open(List<FileSplit> splits) {
    return new OpenAhead<>(splits, 0, this::open);
  }

  /** Returns the positions that a split leaves out, without opening its data file. */
  RoaringBitmap deletedRows(FileSplit split);

  /** Releases what was kept from one split for the next. */
  default void close() {}
}
