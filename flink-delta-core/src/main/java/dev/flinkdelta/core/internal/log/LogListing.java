package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.storage.FileInfo;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** One listing of {@code _delta_log}, by version. */
final class LogListing {
  private final TableRef table;
  private final List<LogFile> files = new ArrayList<>();
  private final NavigableMap<Long, LogFile> commits = new TreeMap<>();
  private final NavigableMap<Long, List<LogFile>> checkpoints = new TreeMap<>();
  private final Map<Long, List<LogFile>> compacted = new HashMap<>();
  private final Map<Long, LogFile> checksums = new HashMap<>();

  LogListing(TableRef table, List<FileInfo> entries) {
    this(table, entries, RatifiedCommits.FOLDER_ALONE);
  }

  LogListing(TableRef table, List<FileInfo> entries, RatifiedCommits ratified) {
    this.table = table;
    entries.forEach(entry -> LogFile.parse(entry).ifPresent(files::add));
    files.removeIf(file -> file.lastVersion() > ratified.tip());
    // These come last, so that they replace the published files of their versions.
    ratified
        .unpublished()
        .forEach(
            (version, staged) ->
                files.add(new LogFile(staged, LogFile.Kind.COMMIT, version, version, 1)));
    Map<String, List<LogFile>> partial = new HashMap<>();
    for (LogFile file : files) {
      switch (file.kind()) {
        case COMMIT -> commits.put(file.version(), file);
        case CHECKSUM -> checksums.put(file.version(), file);
        case COMPACTED ->
            compacted.computeIfAbsent(file.version(), v -> new ArrayList<>()).add(file);
        case CHECKPOINT -> {
          List<LogFile> parts =
              partial.computeIfAbsent(file.version() + "/" + file.parts(), k -> new ArrayList<>());
          // A writer that died leaves an empty file, or only some of the parts.
          if (file.info().size() > 0 && parts.add(file) && parts.size() == file.parts()) {
            checkpoints.put(file.version(), List.copyOf(parts));
          }
        }
      }
    }
  }

  List<LogFile> files() {
    return files;
  }

  NavigableMap<Long, LogFile> commits() {
    return commits;
  }

  /** Returns one complete checkpoint for each version that has any. */
  NavigableMap<Long, List<LogFile>> checkpoints() {
    return checkpoints;
  }

  boolean hasCheckpointFor(long version) {
    return checkpoints.floorKey(version) != null;
  }

  /** Returns the file time of the last commit listed, or -1. */
  long newestCommitTime() {
    return commits.isEmpty() ? -1 : commits.lastEntry().getValue().info().modificationTime();
  }

  /** Returns the newest version, or -1. */
  long latest() {
    return Math.max(
        commits.isEmpty() ? -1 : commits.lastKey(),
        checkpoints.isEmpty() ? -1 : checkpoints.lastKey());
  }

  /** Returns the oldest version that can be rebuilt, or -1. */
  long earliest() {
    return commits.containsKey(0L) ? 0 : checkpoints.isEmpty() ? -1 : checkpoints.firstKey();
  }

  LogSegment segment(long version) {
    Map.Entry<Long, List<LogFile>> checkpoint = checkpoints.floorEntry(version);
    List<LogFile> parts = checkpoint == null ? List.of() : checkpoint.getValue();
    List<LogFile> deltas = new ArrayList<>();
    long next = checkpoint == null ? 0 : checkpoint.getKey() + 1;
    while (next <= version) {
      LogFile step = commits.get(next);
      for (LogFile range : compacted.getOrDefault(next, List.of())) {
        if (range.lastVersion() <= version && range.info().size() > 0) {
          step = range;
        }
      }
      if (step == null) {
        throw new DeltaException(
            "Cannot read version "
                + version
                + " of "
                + table
                + ": version "
                + next
                + " is missing from its log (_delta_log/"
                + LogFile.prefix(next)
                + ".json), and no checkpoint covers it. Restore that file from a backup.");
      }
      deltas.add(step);
      next = step.lastVersion() + 1;
    }
    LogFile tip =
        commits.getOrDefault(
            version, deltas.isEmpty() ? parts.get(0) : deltas.get(deltas.size() - 1));
    return new LogSegment(version, parts, deltas, tip.info(), checksums.get(version));
  }
}
