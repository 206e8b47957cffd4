package dev.flinkdelta.sink.internal.time;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.progress.PartitionMark;
import dev.flinkdelta.core.internal.progress.PartitionMark.State;
import dev.flinkdelta.core.internal.progress.WriterWatermark;
import dev.flinkdelta.core.internal.scan.FileFilter;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.rows.internal.options.TimeOptions;
import dev.flinkdelta.rows.internal.partition.PartitionCommitPolicy;
import dev.flinkdelta.rows.internal.partition.PartitionTimes;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.state.WriteMode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves one table's partitions through their {@link PartitionMark.State}s.
 *
 * <p>Rows open their partition, in the commit that adds them. A partition is done in the log before
 * anyone is told, so a signal never precedes the rows. It counts as signalled only in a commit
 * after the signal, so whichever job writes next repeats one that a crash cut off.
 */
public final class PartitionMarker {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionMarker.class);

  /** How long rows may wait for the first watermark before that is worth a warning. */
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  /**
   * What decides whether a partition is done.
   *
   * @param watermark the table's, with this commit
   * @param ended whether this job's input has ended
   * @param othersWrite whether another job with a watermark is alive
   */
  public record Moment(long now, long watermark, boolean ended, boolean othersWrite) {}

  private final SinkSpec spec;
  private final PartitionCommitPolicy policy;
  private final boolean restored;

  /** The open partitions that this job wrote to, which the end of its input closes. */
  private final Set<String> written = new HashSet<>();

  private final Set<PartitionMark> signalled = new HashSet<>();
  private final Set<String> warnings = new HashSet<>();

  /** A restored job cannot tell which open partitions are its own, and takes all to be. */
  public PartitionMarker(SinkSpec spec, PartitionCommitPolicy policy, boolean restored) {
    this.spec = spec;
    this.policy = policy;
    this.restored = restored;
  }

  /** Returns the marks that change in a commit with these actions. */
  public List<PartitionMark> changes(
      @Nullable Snapshot tip, Metadata metadata, List<Action> actions, Moment moment) {
    StructType columns = metadata.partitionSchema();
    Map<String, PartitionMark> before = PartitionMark.allOf(tip);
    Map<String, PartitionMark> marks = new LinkedHashMap<>(before);
    for (String key : touched(columns, actions)) {
      written.add(key);
      if (!marks.containsKey(key) || marks.get(key).isDone()) {
        marks.put(key, new PartitionMark(key, State.OPEN, moment.now()));
      }
    }
    List<PartitionMark> changes = new ArrayList<>();
    for (PartitionMark mark : marks.values()) {
      PartitionMark old = before.get(mark.key());
      // The time always grows, so a partition that is done again differs from its signalled mark.
      long since = old == null ? moment.now() : Math.max(moment.now(), old.since() + 1);
      if (signalled.contains(mark)) {
        changes.add(new PartitionMark(mark.key(), State.SIGNALLED, since));
      } else if (!mark.isDone() && isDue(mark, metadata, moment)) {
        changes.add(new PartitionMark(mark.key(), State.DONE, since));
      } else if (!mark.equals(old)) {
        changes.add(new PartitionMark(mark.key(), State.OPEN, since));
      }
    }
    return changes;
  }

  /** Signals each partition that is done, unless that has been done. */
  public void signal(Snapshot table, PartitionSignals signals) {
    Map<String, PartitionMark> marks = PartitionMark.allOf(table);
    signalled.removeIf(mark -> !mark.equals(marks.get(mark.key())));
    written.removeIf(key -> !marks.containsKey(key) || marks.get(key).isDone());
    StructType columns = table.metadata().partitionSchema();
    DeltaException failure = null;
    for (PartitionMark mark : marks.values()) {
      if (mark.state() == State.DONE && !signalled.contains(mark)) {
        try {
          mark.values(columns).ifPresent(values -> signals.send(table, values));
          signalled.add(mark);
        } catch (DeltaException e) {
          // One partition that cannot be signalled must not hold up the others.
          failure = e;
        }
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  private boolean isDue(PartitionMark mark, Metadata metadata, Moment moment) {
    Map<String, @Nullable String> values = mark.values(metadata.partitionSchema()).orElse(null);
    boolean ownEnd = moment.ended() && (restored || written.contains(mark.key()));
    long waited = Math.max(0, moment.now() - mark.since());
    if (values == null) {
      return false;
    } else if (!policy.byWatermark()) {
      return ownEnd || waited >= policy.delay().toMillis();
    } else if (ownEnd && !moment.othersWrite()) {
      return true;
    }
    PartitionTimes.Period period =
        new PartitionTimes(spec.options(), metadata.configuration(), policy.zone())
            .of(values)
            .orElse(null);
    if (period == null) {
      warn(
          values,
          "it is not a time. If it should be, set '%s' and '%s'"
              .formatted(TimeOptions.TIME_PATTERN.key(), TimeOptions.TIME_FORMAT.key()));
      return false;
    } else if (moment.watermark() == WriterWatermark.NONE && waited > PATIENCE.toMillis()) {
      warn(values, "the table has no watermark. Declare one on the job's source");
    }
    return Instant.ofEpochMilli(moment.watermark()).isAfter(period.startPlus(policy.delay()));
  }

  private void warn(Map<String, @Nullable String> partition, String reason) {
    if (warnings.add(reason)) {
      LOG.warn("The partition {} of {} cannot become done, because {}.", partition, spec, reason);
    }
  }

  /**
   * An overwrite finishes the partitions that it fills, and the one that it names even if empty.
   */
  private Set<String> touched(StructType columns, List<Action> actions) {
    WriteMode mode = spec.mode();
    Set<String> keys = new LinkedHashSet<>();
    for (Action action : actions) {
      if ((action instanceof AddFile add && add.dataChange())
          || (action instanceof RemoveFile remove && remove.dataChange() && mode.appends())) {
        keys.add(
            PartitionMark.keyOf(
                columns, FileFilter.partitionValues((FileAction) action, columns, spec.zone())));
      }
    }
    if (!actions.isEmpty()
        && mode.overwrites()
        && mode.condition() == null
        && mode.partition().size() == columns.size()) {
      Map<String, @Nullable String> named = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      named.putAll(mode.partition());
      keys.add(PartitionMark.keyOf(columns, named));
    }
    return keys;
  }
}
