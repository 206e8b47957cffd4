package dev.flinkdelta.cdc.internal;

import org.apache.flink.cdc.common.event.DataChangeEvent;
import org.apache.flink.cdc.common.event.TableId;
import org.apache.flink.cdc.common.function.HashFunction;
import org.apache.flink.cdc.common.function.HashFunctionProvider;
import org.apache.flink.cdc.common.schema.Schema;
import org.apache.flink.util.MathUtils;
import org.jspecify.annotations.Nullable;

/**
 * Has Flink CDC send all rows of a table to one subtask. They then stay in order with each other,
 * even when a key changes, and with the table's schema changes. The mirroring sink spreads them
 * over its writers afterwards.
 */
final class TableHash implements HashFunctionProvider<DataChangeEvent> {
  private static final long serialVersionUID = 1L;

  /** Returns the subtask that gets a table's rows. */
  static int subtask(TableId table, int parallelism) {
    return hash(table) % parallelism;
  }

  private static int hash(TableId table) {
    return MathUtils.murmurHash(table.hashCode());
  }

  @Override
  public HashFunction<DataChangeEvent> getHashFunction(@Nullable TableId table, Schema schema) {
    return event -> hash(event.tableId());
  }
}
