package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.action.Sidecar;
import dev.flinkdelta.core.internal.storage.FileInfo;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * Which sidecars of the previous checkpoint the next one names again, and which it rewrites.
 *
 * <p>A sidecar is rewritten if a commit since has touched one of its files, or if half of its
 * tombstones have expired. Small ones are merged into new actions of about their own number, so
 * sidecars stay few and each action is rewritten a logarithmic number of times.
 *
 * @param replay gives the file actions that the reused sidecars lack
 * @param forcedBytes the size of what cannot be reused, apart from merges
 */
record SidecarPlan(List<Sidecar> reused, LogSegment replay, long forcedBytes) {
  private static final int MERGE_RATIO = 2;

  /**
   * Plans the checkpoint of a segment.
   *
   * @param indexes of sidecars, by path; those that are missing are read and added
   */
  static SidecarPlan of(
      Snapshot snapshot, LogSegment segment, Map<String, SidecarIndex> indexes, int maxRows) {
    DeltaLog log = snapshot.log();
    List<Sidecar> previous = new ArrayList<>();
    for (LogFile part : segment.checkpoint()) {
      previous.addAll(
          CheckpointReader.sidecars(log.table(), LogReads.open(log.table(), part.info(), false)));
    }
    String layout = SidecarWriter.layoutOf(snapshot.metadata());
    if (previous.isEmpty()
        || !previous.stream()
            .allMatch(old -> layout.equals(old.tags().get(SidecarWriter.LAYOUT_TAG)))) {
      return new SidecarPlan(
          List.of(), segment, LogFile.bytes(segment.checkpoint()) + bytes(previous));
    }
    index(log, previous, indexes);
    Function<Sidecar, SidecarIndex> indexOf =
        old -> Objects.requireNonNull(indexes.get(old.path()));

    // How many rows the new sidecars get. The key is true for remove actions, and false for adds.
    Map<Boolean, Long> rows = new HashMap<>();
    LongStream.Builder touched = LongStream.builder();
    FileReplay.of(log, segment.over(List.of()), true)
        .drain(
            file -> {
              rows.merge(file instanceof RemoveFile, 1L, Long::sum);
              SidecarIndex.hashesOf(log.table().root(), file).forEach(touched);
            });
    long[] hashes = touched.build().toArray();
    long since = CheckpointWriter.tombstonesSince(snapshot.metadata());
    List<Sidecar> rewritten = new ArrayList<>();
    List<Sidecar> clean = new ArrayList<>();
    for (Sidecar old : previous) {
      SidecarIndex index = indexOf.apply(old);
      if (index.isTouchedBy(hashes) || index.isHalfExpired(since)) {
        rewritten.add(old);
        rows.merge(index.holdsTombstones(), (long) index.rows(), Long::sum);
      } else {
        clean.add(old);
      }
    }
    long forcedBytes = LogFile.bytes(segment.checkpoint()) + bytes(rewritten);

    clean.sort(Comparator.comparingInt(old -> indexOf.apply(old).rows()));
    List<Sidecar> reused = new ArrayList<>();
    for (Sidecar old : clean) {
      SidecarIndex index = indexOf.apply(old);
      if (index.rows() < maxRows / 2
          && index.rows() <= MERGE_RATIO * rows.getOrDefault(index.holdsTombstones(), 0L)) {
        rewritten.add(old);
        rows.merge(index.holdsTombstones(), (long) index.rows(), Long::sum);
      } else {
        reused.add(old);
      }
    }
    return new SidecarPlan(reused, segment.over(locate(log, rewritten)), forcedBytes);
  }

  private static void index(
      DeltaLog log, List<Sidecar> sidecars, Map<String, SidecarIndex> indexes) {
    indexes.keySet().retainAll(sidecars.stream().map(Sidecar::path).collect(Collectors.toSet()));
    List<Sidecar> unknown =
        sidecars.stream().filter(old -> !indexes.containsKey(old.path())).toList();
    try (LogReads reads = new LogReads(log.table(), locate(log, unknown), true)) {
      for (Sidecar sidecar : unknown) {
        SidecarIndex.Builder index = new SidecarIndex.Builder(log.table().root());
        CheckpointReader.sidecar(log.table(), reads.next()).drain(index::add);
        indexes.put(sidecar.path(), index.build());
      }
    }
  }

  private static List<FileInfo> locate(DeltaLog log, List<Sidecar> sidecars) {
    return sidecars.stream().map(sidecar -> CheckpointReader.locate(log, sidecar)).toList();
  }

  private static long bytes(List<Sidecar> sidecars) {
    return sidecars.stream().mapToLong(Sidecar::size).sum();
  }
}
