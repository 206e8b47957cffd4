package dev.flinkdelta.source.internal.lookup;

import dev.flinkdelta.rows.internal.index.RowKey;
import java.io.Serializable;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Sends each key to the task whose {@link KeyShare} holds it. One thread drives it. */
public final class KeyRouter implements Serializable {
  private static final long serialVersionUID = 1L;

  private final LookupKeys keys;
  private transient @Nullable RowKey key;

  public KeyRouter(LookupSpec spec) {
    this.keys = spec.probeKeys();
  }

  /** A key that matches nothing always goes to one task too, so its changes stay in order. */
  public int taskOf(RowData values, int tasks) {
    if (key == null) {
      key = new RowKey();
    }
    return keys.encode(values, key) ? KeyShare.taskOf(key.hash, tasks) : 0;
  }
}
