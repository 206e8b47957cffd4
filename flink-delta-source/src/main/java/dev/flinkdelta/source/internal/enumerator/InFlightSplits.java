package dev.flinkdelta.source.internal.enumerator;

import dev.flinkdelta.source.internal.event.HeldSplits;
import dev.flinkdelta.source.internal.split.FileSplit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Finds the splits that a checkpoint has in neither the enumerator's state nor a reader's.
 *
 * <p>Since Flink 2.1, the trigger of an unaligned checkpoint can overtake a split that waits in its
 * reader's mailbox. So the enumerator's state keeps each split until its reader asks for the next,
 * a reader's state keeps each split until that request is answered, and the two are compared after
 * a restore.
 */
final class InFlightSplits {
  private final Map<Integer, List<FileSplit>> unconfirmed = new HashMap<>();
  private final NavigableMap<Long, Map<Integer, List<FileSplit>>> byCheckpoint = new TreeMap<>();

  /** What was unconfirmed at the checkpoint that a failed reader goes back to. */
  private Map<Integer, List<FileSplit>> atLastCheckpoint = new HashMap<>();

  private final Set<Integer> restarting = new HashSet<>();

  /** What was unconfirmed in the job's restored state. After rescaling, any reader may hold it. */
  private final Map<String, FileSplit> restored = new LinkedHashMap<>();

  private final Set<Integer> reported = new HashSet<>();

  /** The readers that have asked for a split since they started, and so hold no restored one. */
  private final Set<Integer> askers = new HashSet<>();

  InFlightSplits(List<FileSplit> restored) {
    restored.forEach(split -> this.restored.put(split.splitId(), split));
  }

  void assigned(List<FileSplit> splits, int reader) {
    unconfirmed.put(reader, splits);
  }

  void requested(int reader) {
    askers.add(reader);
    unconfirmed.remove(reader);
  }

  void failed(int reader) {
    askers.remove(reader);
    unconfirmed.remove(reader);
    restarting.add(reader);
  }

  /** Takes a reader's report, and returns the splits that are now known to be with no reader. */
  List<FileSplit> lost(int reader, HeldSplits held, int readers) {
    List<FileSplit> lost = new ArrayList<>();
    if (restarting.remove(reader)) {
      List<FileSplit> last = Objects.requireNonNullElse(atLastCheckpoint.remove(reader), List.of());
      last.stream().filter(split -> !held.ids().contains(split.splitId())).forEach(lost::add);
      // The report settles this reader's splits, so drop them from the checkpoints in progress too.
      byCheckpoint.values().forEach(doubtful -> doubtful.remove(reader));
    }
    restored.keySet().removeAll(held.ids());
    if (reported.add(reader) && reported.size() >= readers) {
      lost.addAll(restored.values());
      restored.clear();
    }
    return lost;
  }

  /** Tells whether a split may yet turn out lost, and would have to go out before any other. */
  boolean inDoubt() {
    return !restored.isEmpty() || restarting.stream().anyMatch(atLastCheckpoint::containsKey);
  }

  /** Returns the splits that are being read, unless a restored reader may hold others. */
  Optional<Collection<FileSplit>> beingRead(int readers) {
    return askers.size() < readers || inDoubt()
        ? Optional.empty()
        : Optional.of(unconfirmed.values().stream().flatMap(List::stream).toList());
  }

  /** Returns the splits that this checkpoint's readers may not have. */
  List<FileSplit> snapshot(long checkpointId) {
    Map<Integer, List<FileSplit>> doubtful = new HashMap<>(atLastCheckpoint);
    doubtful.keySet().retainAll(restarting);
    doubtful.putAll(unconfirmed);
    byCheckpoint.put(checkpointId, doubtful);
    return Stream.concat(
            restored.values().stream(), doubtful.values().stream().flatMap(List::stream))
        .toList();
  }

  void completed(long checkpointId) {
    Map<Integer, List<FileSplit>> doubtful = byCheckpoint.get(checkpointId);
    if (doubtful != null) {
      atLastCheckpoint = doubtful;
      byCheckpoint.headMap(checkpointId, true).clear();
    }
  }

  void aborted(long checkpointId) {
    byCheckpoint.remove(checkpointId);
  }
}
