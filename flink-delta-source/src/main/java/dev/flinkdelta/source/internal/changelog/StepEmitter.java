package dev.flinkdelta.source.internal.changelog;

import dev.flinkdelta.source.internal.event.CaughtUp;
import dev.flinkdelta.source.internal.reader.RowEmitter;
import dev.flinkdelta.source.internal.split.FileSplit;
import dev.flinkdelta.source.internal.split.SplitOrigin;
import java.util.Collection;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * The readers' half of a changelog: marks rows and finished versions with their {@link
 * VersionSteps}.
 */
public final class StepEmitter implements RowEmitter {
  @Override
  public void emit(RowData row, FileSplit split, SourceOutput<RowData> output) {
    output.collect(row, VersionSteps.of(split.origin()));
  }

  @Override
  public void advance(
      Collection<FileSplit> unfinished, @Nullable CaughtUp caughtUp, SourceOutput<RowData> output) {
    if (!unfinished.isEmpty()) {
      SplitOrigin oldest = unfinished.iterator().next().origin();
      if (oldest.kind() != SplitOrigin.Kind.SNAPSHOT) {
        output.emitWatermark(new Watermark(VersionSteps.through(oldest.version() - 1)));
      }
    } else if (caughtUp != null) {
      output.emitWatermark(new Watermark(VersionSteps.through(caughtUp.version())));
    }
  }
}
