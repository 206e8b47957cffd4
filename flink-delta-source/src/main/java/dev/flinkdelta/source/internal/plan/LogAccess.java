package dev.flinkdelta.source.internal.plan;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.History;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import dev.flinkdelta.format.internal.read.ReadCounters;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.source.internal.reader.TableSplitOpener;
import dev.flinkdelta.source.internal.spec.Query;
import dev.flinkdelta.source.internal.spec.ReadOptions;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import dev.flinkdelta.source.internal.spec.TableAccess;
import dev.flinkdelta.source.internal.spec.Versions;
import dev.flinkdelta.source.internal.split.ScanPosition;
import dev.flinkdelta.source.internal.split.SplitOpener;
import java.time.Instant;
import java.util.List;

/** Reaches a table's log and files in its own storage. */
public record LogAccess() implements TableAccess {

  @Override
  public Versions versions(ScanSpec spec) {
    return new LogVersions(spec.table().log());
  }

  @Override
  public SplitOpener opener(ScanSpec spec, ReadCounters counters) {
    return new TableSplitOpener(spec, counters);
  }

  @Override
  public CloseableIterator<AddFile> files(ScanSpec spec) {
    return spec.table().log().snapshotAt(spec.version()).files();
  }

  @Override
  public long startAt(ScanSpec spec, long version) {
    DeltaLog log = spec.table().log();
    // If the commit is there, or is the next, the whole log need not be listed.
    if (version >= 0
        && (log.commitHeader(version).isPresent()
            || (spec.options().continuous() && log.latest().version() == version - 1))) {
      return version;
    }
    History history = log.history();
    if (version < history.earliestCommit() || isPastTheEnd(spec, history, version)) {
      throw outOfRange(spec, history, "from version " + version);
    }
    return version;
  }

  @Override
  public long startAt(ScanSpec spec, Instant time) {
    History history = spec.table().log().history();
    long first = history.firstAtOrAfter(time).orElse(history.latestVersion() + 1);
    // Commits before an old time may have been cleaned up.
    boolean lost =
        first > 0
            && first == history.earliestCommit()
            && time.toEpochMilli() < history.timestampOf(first);
    // A stream would give the commits made between now and that time.
    boolean future =
        first > history.latestVersion() && time.isAfter(Instant.now().plus(CLOCK_SKEW));
    if (lost || future || isPastTheEnd(spec, history, first)) {
      throw outOfRange(spec, history, "from " + time);
    }
    return first;
  }

  @Override
  public long endAt(ScanSpec spec, Instant time) {
    History history = spec.table().log().history();
    long last =
        history.lastAtOrBefore(time).orElseThrow(() -> outOfRange(spec, history, "to " + time));
    boolean open = last == history.latestVersion() && time.isAfter(Instant.now());
    return open ? ScanPosition.ENDLESS : last;
  }

  /** A stream may wait for the next version. */
  private static boolean isPastTheEnd(ScanSpec spec, History history, long version) {
    return version > history.latestVersion() + (spec.options().continuous() ? 1 : 0);
  }

  private static DeltaException outOfRange(ScanSpec spec, History history, String asked) {
    return new DeltaException(
        "Cannot read "
            + spec.table()
            + " "
            + asked
            + ": its log has "
            + history.describeCommits()
            + ", from "
            + Instant.ofEpochMilli(history.timestampOf(history.earliestCommit()))
            + " to "
            + Instant.ofEpochMilli(history.timestampOf(history.latestVersion()))
            + ". Choose from that range.");
  }

  /** Reads the log, and returns a scan of no columns yet. */
  public static ScanSpec open(TableRef table, ReadOptions options) {
    DeltaLog log = table.log();
    Snapshot snapshot =
        options
            .config()
            .getOptional(DeltaOptions.VERSION_AS_OF)
            .or(
                () ->
                    options
                        .time(DeltaOptions.TIMESTAMP_AS_OF)
                        .map(time -> log.history().versionAsOf(time)))
            .map(log::snapshotAt)
            .orElseGet(log::latest);
    if (snapshot.schema().size() == 0) {
      throw new DeltaException(
          "Cannot read " + snapshot + ": it has no columns. Write to it, or add a column, first.");
    }
    return new ScanSpec(
        table,
        new LogAccess(),
        snapshot.metadata(),
        snapshot.version(),
        options,
        Query.of(List.of()));
  }
}
