package dev.flinkdelta.rows.internal.merge;

import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.MapData;

/** A map as two arrays. Unlike Flink's generic map, it never hashes a key, which not all can be. */
record ArrayMap(ArrayData keyArray, ArrayData valueArray) implements MapData {
  @Override
  public int size() {
    return keyArray.size();
  }
}
