package dev.flinkdelta.core.internal.log;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.FileKey;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.storage.BackgroundCall;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Replays file actions from the newest to the oldest, so the first action seen for a file decides
 * whether it is live.
 *
 * <p>Memory grows with the commits since the checkpoint, not with the table.
 */
final class FileReplay {
  private final Location root;
  private final boolean withTombstones;
  private final Map<String, String> vectorOfAdded = new HashMap<>();
  private final Set<FileKey> removed = new HashSet<>();
  private final Set<FileKey> removedHere = new HashSet<>();
  private long liveFiles;

  private FileReplay(Location root, boolean withTombstones) {
    this.root = root;
    this.withTombstones = withTombstones;
  }

  static CloseableIterator<FileAction> of(
      DeltaLog log, LogSegment segment, boolean withTombstones) {
    TableRef table = log.table();
    FileReplay replay = new FileReplay(table.root(), withTombstones);
    List<Supplier<CloseableIterator<FileAction>>> steps = new ArrayList<>();
    List<LogFile> newestFirst = new ArrayList<>(segment.deltas());
    Collections.reverse(newestFirst);
    List<FileInfo> order = new ArrayList<>(LogFile.infos(newestFirst));
    order.addAll(LogFile.infos(segment.checkpoint()));
    LogReads reads = new LogReads(table, order, true);
    for (LogFile delta : newestFirst) {
      steps.add(
          () ->
              delta.kind() == LogFile.Kind.COMPACTED
                  ? replay.steps(CompactedFile.read(log, delta, reads.next(), true))
                  : replay.step(JsonLogReader.open(table, reads.next(), true), true));
    }
    steps.add(
        () ->
            replay.step(
                CheckpointReader.files(log, reads, segment.checkpoint(), withTombstones), false));
    LogFile checksum = segment.checksum();
    BackgroundCall<JsonNode> expected =
        checksum == null ? null : BackgroundCall.start(table.root(), () -> read(table, checksum));
    steps.add(
        () -> {
          if (checksum != null && expected != null) {
            replay.verify(log, checksum, LogIo.call(table, checksum.location(), expected::await));
          }
          return CloseableIterator.of(List.of());
        });
    return reads.closedWith(CloseableIterator.concat(steps, Supplier::get));
  }

  private CloseableIterator<FileAction> steps(List<List<Action>> oldestFirst) {
    List<List<Action>> newestFirst = new ArrayList<>(oldestFirst);
    Collections.reverse(newestFirst);
    return CloseableIterator.concat(
        newestFirst, actions -> step(CloseableIterator.of(actions), true));
  }

  private CloseableIterator<FileAction> step(CloseableIterator<Action> actions, boolean remember) {
    // A commit's removes apply to older commits, not to its own adds.
    removed.addAll(removedHere);
    removedHere.clear();
    return actions.mapNonNull(
        action -> action instanceof FileAction file && isFinal(file, remember) ? file : null);
  }

  private boolean isFinal(FileAction file, boolean remember) {
    if (file instanceof ChangeFile) {
      return false;
    }
    FileKey key = FileKey.of(root, file);
    String vector = Objects.requireNonNullElse(key.vectorId(), "");
    if (removed.contains(key)) {
      return false;
    } else if (file instanceof RemoveFile) {
      return !vector.equals(vectorOfAdded.get(key.path()))
          && (!remember || removedHere.add(key))
          && withTombstones;
    }
    boolean newest =
        remember
            ? vectorOfAdded.putIfAbsent(key.path(), vector) == null
            : !vectorOfAdded.containsKey(key.path());
    liveFiles += newest ? 1 : 0;
    return newest;
  }

  /**
   * Compares the number of live files with the version's checksum file, if there is one. Nothing
   * else shows that another engine's commit was cut short at the end of a line.
   */
  private void verify(DeltaLog log, LogFile checksum, JsonNode totals) {
    long expected = totals.path("numFiles").asLong(-1);
    if (expected >= 0
        && expected != liveFiles
        && log.commitHeader(checksum.version())
            .filter(commit -> VersionChecksum.isLeftOver(totals, commit))
            .isEmpty()) {
      throw new DeltaException(
          "Cannot read version "
              + checksum.version()
              + " of "
              + log.table()
              + ": its log gives "
              + liveFiles
              + " files, but "
              + checksum.location()
              + " says "
              + expected
              + ". "
              + LogFile.prefix(checksum.version())
              + ".json or an earlier log file is cut short; restore it from a backup. If you know that the log is whole, delete the checksum file.");
    }
  }

  private static JsonNode read(TableRef table, LogFile checksum) {
    try {
      return Json.MAPPER.readTree(table.storage().readAll(checksum.info()));
    } catch (IOException e) {
      // The file is optional.
      return Json.object();
    }
  }
}
