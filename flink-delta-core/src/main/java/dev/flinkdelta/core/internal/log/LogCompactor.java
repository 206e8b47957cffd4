package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.FileKey;
import dev.flinkdelta.core.internal.action.RemoveFile;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Folds a range of commits into one {@code x.y.compacted.json}, which readers may use instead. */
public final class LogCompactor {
  /** How many files a compacted file stands for. */
  static final int FAN_IN = 10;

  /** The versions that compacted files span between checkpoints. Each commit is in one of each. */
  static final List<Long> SPANS = List.of(10L, 100L, 1000L);

  /**
   * A compacted file is read whole, and beyond this size the requests that it saves do not count.
   */
  private static final long MAX_BYTES = 16 << 20;

  private LogCompactor() {}

  /** Compacts the versions from one to another, both included; false if that was done already. */
  public static boolean compact(DeltaLog log, long from, long to) throws IOException {
    if (from < 0 || to <= from) {
      throw new DeltaException(
          "Cannot compact versions "
              + from
              + " to "
              + to
              + " of "
              + log.table()
              + ". Give a range of at least two versions.");
    }
    log.snapshotAt(to).checkWritable();
    log.table().backend().publish(log.table(), to);
    return write(
        log,
        from,
        to,
        LongStream.rangeClosed(from, to).mapToObj(version -> log.commit(version).actions()));
  }

  /**
   * Compacts a segment's last 10, 100 or 1,000 versions, out of the smaller compacted files.
   *
   * @param position counts versions; the longest span that divides it is taken
   */
  static void compactLatest(DeltaLog log, LogSegment segment, long position) throws IOException {
    List<LogFile> inputs = List.of();
    for (long span : SPANS) {
      List<LogFile> within =
          segment.deltas().stream()
              .filter(file -> file.version() > segment.version() - span)
              .toList();
      if (position % span == 0 && LogFile.bytes(within) <= MAX_BYTES) {
        inputs = within;
      }
    }
    if (inputs.size() > 1) {
      try (LogReads reads = new LogReads(log.table(), LogFile.infos(inputs), true)) {
        write(
            log,
            inputs.get(0).version(),
            segment.version(),
            inputs.stream()
                .flatMap(
                    file ->
                        file.kind() == LogFile.Kind.COMPACTED
                            ? CompactedFile.read(log, file, reads.next(), true).stream()
                            : Stream.of(
                                JsonLogReader.open(log.table(), reads.next(), true).toList())));
      }
    }
  }

  private static boolean write(DeltaLog log, long from, long to, Stream<List<Action>> oldestFirst)
      throws IOException {
    TableState state = new TableState();
    Map<FileKey, FileAction> files = new LinkedHashMap<>();
    oldestFirst.forEachOrdered(
        step -> {
          step.forEach(state::apply);
          // A commit's removes apply to older commits, not to its own adds.
          Stream.concat(
                  step.stream().filter(RemoveFile.class::isInstance),
                  step.stream().filter(AddFile.class::isInstance))
              .map(FileAction.class::cast)
              .forEach(file -> files.put(FileKey.of(log.table().root(), file), file));
        });
    List<Action> actions = state.actions();
    actions.addAll(files.values());
    if (actions.isEmpty()) {
      return false;
    }
    try {
      log.table().storage().putIfAbsent(log.compactedFile(from, to), ActionJson.lines(actions));
      return true;
    } catch (FileAlreadyExistsException e) {
      return false;
    }
  }
}
