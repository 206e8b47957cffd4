package dev.flinkdelta.sink.internal.state;

import java.util.List;

/**
 * The identity and progress of a sink.
 *
 * @param appId what a stream into a new table starts under
 * @param held the results of an overwrite, which wait for the end of the input
 * @param overwritten whether that end has come
 * @param named the tables that the sink reaches through its catalog
 */
public record GatherState(
    String appId,
    List<StreamPosition> positions,
    List<WriteResult> held,
    boolean overwritten,
    List<SinkTable> named) {
  public GatherState(
      String appId, List<StreamPosition> positions, List<WriteResult> held, boolean overwritten) {
    this(appId, positions, held, overwritten, List.of());
  }
}
