package dev.flinkdelta.source.internal.reader;

import dev.flinkdelta.source.internal.event.CaughtUp;
import dev.flinkdelta.source.internal.split.FileSplit;
import java.util.Collection;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Emits a reader's rows, with the timestamps and watermarks that the kind of scan calls for. */
public interface RowEmitter {
  /** Leaves time to the watermark strategy that the job gave Flink. */
  RowEmitter PLAIN = (row, split, output) -> output.collect(row);

  void emit(RowData row, FileSplit split, SourceOutput<RowData> output);

  /**
   * Moves time on. Called between batches, and now and then while the reader waits.
   *
   * @param unfinished the reader's splits, in order
   * @param caughtUp the enumerator's word that no further split waits, if it still holds
   */
  default void advance(
      Collection<FileSplit> unfinished,
      @Nullable CaughtUp caughtUp,
      SourceOutput<RowData> output) {}
}
