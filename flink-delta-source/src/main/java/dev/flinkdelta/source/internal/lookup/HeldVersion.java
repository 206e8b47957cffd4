package dev.flinkdelta.source.internal.lookup;

import dev.flinkdelta.rows.internal.index.HashIndex;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One version of a table as a task holds it. It never changes, except that more of its rows may
 * come to be stored.
 *
 * @param files by their ids
 * @param segments oldest first; together they list every live row once
 */
record HeldVersion(
    long version, KeyShare share, Map<Integer, HeldFile> files, List<Segment> segments) {
  /** What a task holds before it has read the table. */
  static final HeldVersion NOTHING = new HeldVersion(-1, KeyShare.ALL, Map.of(), List.of());

  /** The index of the files whose ids are at least {@code from} and below {@code to}. */
  record Segment(HashIndex index, int from, int to) {}

  /** Returns the file of a row, or null if this version does not have the row. */
  @Nullable HeldFile fileOf(long location) {
    HeldFile file = files.get(HeldFile.idOf(location));
    return file == null || file.gone().contains(HeldFile.numberOf(location)) ? null : file;
  }

  long liveRows() {
    return files.values().stream().mapToLong(HeldFile::liveRows).sum();
  }

  long liveRows(Segment segment) {
    return files.values().stream()
        .filter(file -> file.id() >= segment.from() && file.id() < segment.to())
        .mapToLong(HeldFile::liveRows)
        .sum();
  }

  long indexBytes() {
    return segments.stream().mapToLong(segment -> segment.index().bytes()).sum();
  }
}
