package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.rows.internal.index.KeyEncoder;
import dev.flinkdelta.rows.internal.index.RowKey;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Drops changes that are older than a delete of their key. The table cannot do that, as it holds no
 * row to compare them with.
 *
 * <p>An UPDATE_BEFORE is passed on at once, because a filter upstream may have dropped its
 * UPDATE_AFTER. If the key's next change is an UPDATE_AFTER, the two count as one update, however
 * far apart they came, and the one with the greater ordering value becomes the key's row. After any
 * other change, the UPDATE_BEFORE counts as a delete.
 */
final class LateChanges extends RichFlatMapFunction<RowData, RowData> {
  private static final long serialVersionUID = 1L;

  private final KeyEncoder encoder;
  private final RowType rowType;
  private final Duration ttl;

  private transient RowKey key;
  private transient Retraction.Codec codec;

  // The stream is keyed by a hash, so these map each key with that hash to its value.
  private transient MapState<String, byte[]> deletes;
  private transient MapState<String, byte[]> retractions;

  LateChanges(KeyEncoder encoder, RowType rowType, Duration ttl) {
    this.encoder = encoder;
    this.rowType = rowType;
    this.ttl = ttl;
  }

  @Override
  public void open(OpenContext context) {
    key = new RowKey();
    codec = new Retraction.Codec(rowType);
    deletes = state("tombstones-v1");
    retractions = state("retractions-v1");
  }

  private MapState<String, byte[]> state(String name) {
    MapStateDescriptor<String, byte[]> descriptor =
        new MapStateDescriptor<>(
            name, StringSerializer.INSTANCE, BytePrimitiveArraySerializer.INSTANCE);
    descriptor.enableTimeToLive(StateTtlConfig.newBuilder(ttl).build());
    return getRuntimeContext().getMapState(descriptor);
  }

  @Override
  public void flatMap(RowData row, Collector<RowData> out) throws Exception {
    RowKind kind = row.getRowKind();
    if (encoder.nullColumn(row) != null) {
      // The key or ordering value is NULL. Pass the row on for the writer to reject, but drop an
      // UPDATE_BEFORE, since an incomplete old row does not make its update bad.
      if (kind != RowKind.UPDATE_BEFORE) {
        out.collect(row);
      }
      return;
    }
    encoder.encode(row, key);
    String name = new String(key.key.array(), 0, key.key.length(), StandardCharsets.ISO_8859_1);
    Retraction before = takeRetraction(name);
    byte[] deletedAt = deletes.get(name);
    if (before != null && kind == RowKind.UPDATE_AFTER) {
      finishUpdate(before, row, deletedAt, out);
      return;
    } else if (before != null && before.compareTo(deletedAt) > 0) {
      deletedAt = before.order();
      deletes.put(name, deletedAt);
    }
    if (kind == RowKind.UPDATE_BEFORE) {
      retractions.put(name, codec.write(key.order.toByteArray(), row));
    }
    if (compareTo(deletedAt) >= 0) {
      if (kind == RowKind.DELETE) {
        deletes.put(name, key.order.toByteArray());
      }
      out.collect(row);
    }
  }

  private void finishUpdate(
      Retraction before, RowData after, byte @Nullable [] deletedAt, Collector<RowData> out) {
    if (before.compareTo(deletedAt) < 0) {
      // The update began before the delete, so it counts only if its new row is strictly newer.
      // With an equal ordering value, that is the very row that was deleted.
      if (compareTo(deletedAt) > 0) {
        out.collect(after);
      }
    } else if (compareTo(before.order()) >= 0 || before.row() == null) {
      out.collect(after);
    } else {
      before.row().setRowKind(RowKind.UPDATE_AFTER);
      out.collect(before.row());
    }
  }

  private @Nullable Retraction takeRetraction(String name) throws Exception {
    byte[] bytes = retractions.get(name);
    if (bytes == null) {
      return null;
    }
    retractions.remove(name);
    return codec.read(bytes);
  }

  /** Compares the current change's ordering value with another, where none is the oldest. */
  private int compareTo(byte @Nullable [] order) {
    return order == null ? 1 : key.order.compareTo(order, 0, order.length);
  }
}
