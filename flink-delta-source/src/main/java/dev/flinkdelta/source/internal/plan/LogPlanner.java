package dev.flinkdelta.source.internal.plan;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.scan.FileFilter;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.source.internal.spec.Query;
import dev.flinkdelta.source.internal.spec.ReadOptions;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import dev.flinkdelta.source.internal.spec.Versions;
import dev.flinkdelta.source.internal.split.Cursor;
import dev.flinkdelta.source.internal.split.FileSplit;
import dev.flinkdelta.source.internal.split.RowSelection;
import dev.flinkdelta.source.internal.split.ScanPosition;
import dev.flinkdelta.source.internal.split.SplitOrigin;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Plans a scan from the table's versions: a snapshot if the cursor is in one, then commit after
 * commit.
 *
 * <p>A page holds the splits of at most one version, so a version that cannot be read fails only
 * once all before it are planned.
 */
public final class LogPlanner implements SplitPlanner {
  /** How stale the newest version may be in the metrics of a scan that is behind. */
  private static final Duration BACKLOG_AGE = Duration.ofSeconds(5);

  private final ScanSpec spec;
  private final ScanPosition start;
  private final Versions versions;
  private final FileFilter filter;
  private final SplitMaker maker;
  private final SchemaGuard guard;
  private final VersionSplits splits;

  private Cursor cursor;
  private long lastVersion;
  private @Nullable Metadata accepted;
  private BacklogTimes ahead = BacklogTimes.NONE;
  private long lastTimestamp = Long.MIN_VALUE;
  private long latestVersion = -1;
  private long latestSeenAt;
  private long plannedFiles;
  private long skippedFiles;
  private volatile boolean closed;

  public LogPlanner(ScanSpec spec, ScanPosition start) {
    this.spec = spec;
    this.start = start;
    this.versions = spec.access().versions(spec);
    this.filter = spec.fileFilter();
    this.maker = new SplitMaker(spec, start.orderColumn());
    this.guard = new SchemaGuard(spec);
    this.splits = new VersionSplits(spec.options().splitSize());
    this.cursor = start.cursor();
    this.lastVersion = start.lastVersion();
  }

  @Override
  public synchronized Page next(int limit) throws IOException {
    if (latestVersion < 0) {
      checkSameTable();
      if (!start.orderColumn().isEmpty() && spec.options().mode() != ReadOptions.Mode.CHANGELOG) {
        long last = Math.min(lastVersion, latestVersion);
        ahead = BacklogTimes.of(versions, cursor.version() + 1, last, maker);
      }
    }
    boolean caughtUp = limit > 0 && splits.remainingFiles() == 0 && !loadVersion();
    List<FileSplit> page = new ArrayList<>();
    for (FileSplit split; page.size() < limit && (split = splits.poll()) != null; ) {
      page.add(split);
      cursor = splits.remainingFiles() > 0 ? Cursor.after(split) : endOfVersion();
    }
    Status status = caughtUp ? Status.CAUGHT_UP : Status.MORE;
    return new Page(
        page,
        cursor,
        cursor.version() > lastVersion ? Status.FINISHED : status,
        backlog(caughtUp),
        watermark());
  }

  @Override
  public void close() throws IOException {
    closed = true;
    versions.close();
    synchronized (this) {
      splits.close();
    }
  }

  private void checkSameTable() {
    Versions.Latest latest = versions.latest();
    if (!latest.metadata().id().equals(start.tableId())) {
      throw new DeltaException(
          "Cannot go on reading "
              + spec.table()
              + ": it is another table than the job began with, which had the id "
              + start.tableId()
              + ". It was dropped and recreated, or the path changed. Start the job again without"
              + " its state.");
    }
    sawLatest(latest.version());
  }

  /** Plans the cursor's version, or returns false if it does not exist yet or is past the end. */
  private boolean loadVersion() throws IOException {
    splits.close();
    if (cursor.version() > lastVersion) {
      return false;
    } else if (cursor.snapshot()) {
      loadSnapshot();
    } else {
      Versions.Change change = versions.commit(cursor).orElse(null);
      if (change == null) {
        return false;
      } else if (isAfterEndingTime(change.commit())) {
        lastVersion = cursor.version() - 1;
        return false;
      }
      change.metadata().ifPresent(this::accept);
      loadCommit(change.commit());
    }
    if (splits.remainingFiles() == 0) {
      cursor = endOfVersion();
    }
    return true;
  }

  private void loadSnapshot() throws IOException {
    long version = cursor.version();
    Versions.Contents snapshot = versions.snapshot(cursor);
    SplitOrigin origin =
        new SplitOrigin(
            SplitOrigin.Kind.SNAPSHOT, version, snapshot.timestamp(), oldestAfter(version));
    long wanted = spec.query().limit();
    try (CloseableIterator<AddFile> files = snapshot.files()) {
      accept(snapshot.metadata());
      while (wanted > 0 && !closed && files.hasNext()) {
        AddFile file = files.next();
        RowSelection live = new RowSelection(RowSelection.Kind.ADDED, null, file.deletionVector());
        if (add(origin, new CommitFiles.Part(file, live)) && wanted != Query.NO_LIMIT) {
          wanted -= Math.max(0, file.numRecords().orElse(0) - file.deletedRecords());
        }
      }
    }
    if (closed) {
      throw new IOException("The scan of " + spec.table() + " was closed.");
    }
  }

  private void loadCommit(Commit commit) throws IOException {
    List<CommitFiles.Part> parts = new CommitFiles(spec).of(commit);
    boolean appends = parts.stream().allMatch(p -> p.rows().kind() == RowSelection.Kind.ADDED);
    // As in Spark, file times are raised so that they increase with the version.
    lastTimestamp =
        commit.info().inCommitTimestamp() != null
            ? commit.timestamp()
            : Math.max(lastTimestamp + 1, commit.timestamp());
    SplitOrigin origin =
        new SplitOrigin(
            appends ? SplitOrigin.Kind.APPEND : SplitOrigin.Kind.CHANGE,
            commit.version(),
            lastTimestamp,
            oldestAfter(commit.version()));
    for (CommitFiles.Part part : parts) {
      add(origin, part);
    }
  }

  private OptionalLong watermark() {
    return spec.query().followsTableWatermark()
        ? OptionalLong.of(versions.watermark())
        : OptionalLong.empty();
  }

  private long oldestAfter(long version) {
    return Math.min(ahead.oldestAfter(version) - 1, watermark().orElse(Long.MAX_VALUE)) + 1;
  }

  private boolean add(SplitOrigin origin, CommitFiles.Part part) throws IOException {
    if (!filter.mightMatch(part.file())) {
      skippedFiles++;
      return false;
    }
    plannedFiles++;
    return splits.add(maker.split(origin, part.file(), part.rows()), cursor.within());
  }

  private void accept(Metadata metadata) {
    if (metadata.equals(accepted)) {
      return;
    }
    guard.check(cursor.version(), metadata);
    if (spec.options().mode() == ReadOptions.Mode.CHANGE_FEED
        && !TableProperties.CHANGE_DATA_FEED.get(metadata)) {
      throw new DeltaException(
          "Cannot read the change feed of "
              + spec.table()
              + ": 'delta.enableChangeDataFeed' was off at version "
              + cursor.version()
              + ". Start from a version that has it on, or read with 'scan.changelog', which"
              + " needs no feed.");
    }
    accepted = metadata;
  }

  private boolean isAfterEndingTime(Commit commit) {
    return lastVersion == ScanPosition.ENDLESS
        && spec.options()
            .time(DeltaOptions.ENDING_TIMESTAMP)
            .filter(Instant.ofEpochMilli(commit.timestamp())::isAfter)
            .isPresent();
  }

  private Cursor endOfVersion() {
    return Cursor.atCommit(cursor.version() + 1);
  }

  private Backlog backlog(boolean caughtUp) {
    if (caughtUp) {
      sawLatest(cursor.version() - 1);
    } else if (latestVersion < lastVersion
        && System.nanoTime() - latestSeenAt > BACKLOG_AGE.toNanos()) {
      sawLatest(versions.latest().version());
    }
    long planned = splits.remainingFiles() > 0 ? cursor.version() : cursor.version() - 1;
    return new Backlog(
        Math.min(lastVersion, Math.max(latestVersion, planned)),
        splits.remainingFiles(),
        plannedFiles,
        skippedFiles);
  }

  private void sawLatest(long version) {
    latestVersion = Math.max(0, version);
    latestSeenAt = System.nanoTime();
  }
}
