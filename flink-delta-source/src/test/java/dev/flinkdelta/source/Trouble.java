package dev.flinkdelta.source;

import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;

/**
 * Chained to a source, makes a job fail or wait in the middle of its files. Rows trickle through
 * while it has failures left to cause, and each failure comes some rows after a checkpoint.
 */
final class Trouble implements MapFunction<RowData, RowData>, CheckpointListener {
  private static final long serialVersionUID = 1L;
  private static final Map<String, Integer> LEFT = new ConcurrentHashMap<>();

  private final String id = UUID.randomUUID().toString();
  private final boolean fails;
  private long rows;
  private long failAt = Long.MAX_VALUE;

  private Trouble(int count, boolean fails) {
    this.fails = fails;
    LEFT.put(id, count);
  }

  static Trouble failing(int times) {
    return new Trouble(times, true);
  }

  static Trouble slow() {
    return new Trouble(1, false);
  }

  DataStream<RowData> after(DataStream<RowData> stream) {
    return stream.map(this, stream.getType());
  }

  int failuresLeft() {
    return LEFT.getOrDefault(id, 0);
  }

  @Override
  public RowData map(RowData row) {
    if (failuresLeft() > 0) {
      LockSupport.parkNanos(1_000_000);
      if (fails && ++rows > failAt) {
        LEFT.merge(id, -1, Integer::sum);
        throw new IllegalStateException("A planned failure");
      }
    }
    return row;
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) {
    if (rows > 40) {
      failAt = Math.min(failAt, rows + 10);
    }
  }
}
