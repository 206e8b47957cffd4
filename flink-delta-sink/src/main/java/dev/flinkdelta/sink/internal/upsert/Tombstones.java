package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.rows.internal.index.KeyEncoder;
import dev.flinkdelta.rows.internal.index.RowKey;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFilterFunction;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/**
 * Drops changes that are older than a delete of their key. The table cannot do that, as it holds no
 * row to compare them with.
 */
final class Tombstones extends RichFilterFunction<RowData> {
  private static final long serialVersionUID = 1L;

  private final KeyEncoder encoder;
  private final Duration ttl;
  private transient RowKey key;

  /** The stream is keyed by a hash, so this maps the keys with that hash to their deletes. */
  private transient MapState<String, byte[]> deletes;

  Tombstones(KeyEncoder encoder, Duration ttl) {
    this.encoder = encoder;
    this.ttl = ttl;
  }

  @Override
  public void open(OpenContext context) {
    key = new RowKey();
    MapStateDescriptor<String, byte[]> descriptor =
        new MapStateDescriptor<>(
            "tombstones-v1", StringSerializer.INSTANCE, BytePrimitiveArraySerializer.INSTANCE);
    descriptor.enableTimeToLive(StateTtlConfig.newBuilder(ttl).build());
    deletes = getRuntimeContext().getMapState(descriptor);
  }

  @Override
  public boolean filter(RowData row) throws Exception {
    if (row.getRowKind() == RowKind.UPDATE_BEFORE) {
      // As a delete it could win while its UPDATE_AFTER loses, and the key would have no row.
      return false;
    }
    if (encoder.nullColumn(row) != null) {
      return true;
    }
    encoder.encode(row, key);
    String name = new String(key.key.array(), 0, key.key.length(), StandardCharsets.ISO_8859_1);
    byte[] deletedAt = deletes.get(name);
    if (deletedAt != null && key.order.compareTo(deletedAt, 0, deletedAt.length) < 0) {
      return false;
    }
    if (row.getRowKind() == RowKind.DELETE) {
      deletes.put(name, key.order.toByteArray());
    }
    return true;
  }
}
