package dev.flinkdelta.source.internal.enumerator;

import dev.flinkdelta.source.internal.plan.Cursor;
import dev.flinkdelta.source.internal.plan.ScanPosition;
import dev.flinkdelta.source.internal.split.FileSplit;
import java.util.List;

/**
 * The enumerator's part of a checkpoint.
 *
 * @param returned splits before the {@link Cursor} that failed readers gave back
 */
public record ScanState(ScanPosition position, List<FileSplit> returned) {}
