package dev.flinkdelta.sink.internal.state;

import dev.flinkdelta.core.internal.progress.WriterWatermark;

/**
 * How far a sink's input had come when a committable was made.
 *
 * @param watermark every row up to this event time is in this committable or an earlier one
 * @param idle whether Flink had marked all the input as idle
 * @param ended whether no rows follow
 */
public record Progress(long watermark, boolean idle, boolean ended) {
  public static final Progress NONE = new Progress(WriterWatermark.NONE, false, false);

  public boolean hasWatermark() {
    return watermark != WriterWatermark.NONE;
  }
}
