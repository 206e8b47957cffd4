package dev.flinkdelta.core.internal.log;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.ParallelCalls;
import dev.flinkdelta.core.internal.storage.Storage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;

/**
 * Finds the files after a checkpoint by asking for their names, several at a time. It serves the
 * stores that can only list a whole folder, such as Azure's.
 *
 * <p>It gives up at anything unusual, such as a gap or a checkpoint in parts, and leaves that to a
 * listing.
 */
final class LogProbe {
  private static final int MAX_ROUNDS = 40;

  private final TableRef table;
  private final DeltaLog log;
  private final long wanted;
  private final Map<Location, FileInfo> found = new HashMap<>();

  /** Looks no further than the wanted version. */
  LogProbe(TableRef table, long wanted) {
    this.table = table;
    this.log = table.log();
    this.wanted = wanted;
  }

  Optional<List<FileInfo>> from(JsonNode hint) {
    long version = hint.path("version").asLong();
    String v2 = hint.path("v2Checkpoint").path("path").asText();
    Location checkpoint =
        v2.isEmpty()
            ? log.checkpointFile(version)
            : log.folder().child(v2.substring(v2.lastIndexOf('/') + 1));
    for (int round = 0; round < MAX_ROUNDS; round++) {
      long step = version - version % LogCompactor.FAN_IN + LogCompactor.FAN_IN;
      List<Location> names = candidates(version, step);
      if (round == 0) {
        names.add(checkpoint);
      }
      ask(names);
      if (!found.containsKey(checkpoint)) {
        break;
      }
      long reached = reach(version);
      if (reached < step || reached == wanted) {
        return isTip(reached)
            ? Optional.of(
                found.values().stream().sorted(Comparator.comparing(FileInfo::name)).toList())
            : Optional.empty();
      }
      version = reached;
    }
    return Optional.empty();
  }

  private List<Location> candidates(long version, long step) {
    List<Location> names = new ArrayList<>();
    // One past the step, so that a missing commit shows as a gap and not as the tip.
    LongStream.rangeClosed(version, step + 1).mapToObj(log::commitFile).forEach(names::add);
    ends(version).forEach(end -> names.add(log.compactedFile(version + 1, end)));
    names.add(log.checkpointFile(step));
    return names;
  }

  /**
   * Returns the versions at which a compacted file of ours may end, if it starts after this one.
   */
  private LongStream ends(long version) {
    return LogCompactor.SPANS.stream()
        .mapToLong(span -> version - version % span + span)
        .filter(end -> end <= wanted);
  }

  private long reach(long version) {
    long reached = version;
    long step = version - version % LogCompactor.FAN_IN + LogCompactor.FAN_IN;
    while (reached < Math.min(wanted, step) && found.containsKey(log.commitFile(reached + 1))) {
      reached++;
    }
    if (found.containsKey(log.checkpointFile(step))) {
      // The replay starts at that checkpoint, so it cannot use a compacted file across it.
      return reached;
    }
    return Math.max(
        reached,
        ends(version)
            .filter(end -> hasContent(log.compactedFile(version + 1, end)))
            .max()
            .orElse(0));
  }

  private boolean hasContent(Location file) {
    return found.containsKey(file) && found.get(file).size() > 0;
  }

  /** Checks last that the tip is still there, for the reason that {@link DeltaLog} gives. */
  private boolean isTip(long version) {
    Location commit = log.commitFile(version);
    found.remove(commit);
    ask(List.of(commit, log.folder().child(LogFile.prefix(version) + ".crc")));
    return found.containsKey(commit)
        && (version == wanted
            || new LogListing(table, List.copyOf(found.values())).latest() == version);
  }

  private void ask(List<Location> names) {
    Storage storage = table.storage();
    LogIo.call(
            table,
            log.folder(),
            () -> ParallelCalls.map(log.folder(), Set.copyOf(names), storage::stat))
        .forEach(answer -> answer.ifPresent(file -> found.put(file.location(), file)));
  }
}
