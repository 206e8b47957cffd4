package dev.flinkdelta.sink.internal.upsert;

import java.util.LinkedHashMap;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/** Rows of a table, as positions by the canonical path of their file. */
final class RowSet {
  private final Map<String, RoaringBitmap> byPath = new LinkedHashMap<>();

  static RowSet of(Map<String, RoaringBitmap> rows) {
    RowSet set = new RowSet();
    rows.forEach(set::addAll);
    return set;
  }

  /** Returns the set's own map, in which no bitmap is empty. */
  Map<String, RoaringBitmap> byPath() {
    byPath.values().removeIf(RoaringBitmap::isEmpty);
    return byPath;
  }

  RoaringBitmap in(String path) {
    return byPath.computeIfAbsent(path, absent -> new RoaringBitmap());
  }

  boolean contains(String path, int position) {
    RoaringBitmap positions = byPath.get(path);
    return positions != null && positions.contains(position);
  }

  void addAll(String path, RoaringBitmap positions) {
    in(path).or(positions);
  }

  /** Returns the rows that are in just one of two sets. */
  RowSet xor(RowSet other) {
    RowSet result = of(byPath);
    other.byPath.forEach((path, positions) -> result.in(path).xor(positions));
    return result;
  }
}
