package dev.flinkdelta.source.internal.enumerator;

import dev.flinkdelta.source.internal.split.Cursor;
import dev.flinkdelta.source.internal.split.FileSplit;
import dev.flinkdelta.source.internal.split.ScanPosition;
import java.util.List;

/**
 * The enumerator's part of a checkpoint.
 *
 * @param returned splits before the {@link Cursor} that failed readers gave back
 * @param unconfirmed splits before the cursor that may not have reached a reader: see {@link
 *     InFlightSplits}
 */
public record ScanState(
    ScanPosition position, List<FileSplit> returned, List<FileSplit> unconfirmed) {
  public ScanState(ScanPosition position) {
    this(position, List.of(), List.of());
  }
}
