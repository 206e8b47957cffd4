package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.Protocol;
import dev.flinkdelta.core.internal.protocol.TableFeature;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A table's log, opened by {@link TableRef#log}. It is cheap to make and safe to share.
 *
 * <p>A missing file for version N+1 does not prove that N is the newest, because clean-up may have
 * deleted it. Clean-up deletes the oldest files first, so the proof takes two checks in this order:
 * N+1 is absent, and the file of N is still the one that we read. For a catalog-managed table, the
 * catalog says which version is the newest.
 */
public final class DeltaLog {
  public static final String FOLDER = "_delta_log";

  /** After this many commits, loading the newest checkpoint is quicker than reading on. */
  private static final int MAX_STEPS = 50;

  private static final int EARLIER_TIMES = 100;

  private final TableRef table;
  private final Location folder;

  /**
   * The catalog's last list of commits. A ratified commit never changes, so the list stays right
   * for all versions up to its tip.
   */
  private volatile @Nullable RatifiedCommits ratified;

  DeltaLog(TableRef table) {
    this.table = table;
    this.folder = table.root().child(FOLDER);
  }

  public TableRef table() {
    return table;
  }

  public Location folder() {
    return folder;
  }

  public Location commitFile(long version) {
    return folder.child(LogFile.prefix(version) + ".json");
  }

  Location checkpointFile(long version) {
    return folder.child(LogFile.prefix(version) + ".checkpoint.parquet");
  }

  Location compactedFile(long from, long to) {
    return folder.child(LogFile.prefix(from) + "." + LogFile.prefix(to) + ".compacted.json");
  }

  /** Tells whether there is a table here, readable or not. */
  public boolean exists() {
    return listFor(Long.MAX_VALUE).latest() >= 0;
  }

  public Snapshot latest() {
    return latestIfExists().orElseThrow(this::noTable);
  }

  public Optional<Snapshot> latestIfExists() {
    LogListing listing = listFor(Long.MAX_VALUE);
    return listing.latest() < 0
        ? Optional.empty()
        : Optional.of(load(segment(listing, listing.latest())));
  }

  /** Loads a version, or fails with the range of versions that exist. */
  public Snapshot snapshotAt(long version) {
    return load(segmentAt(version));
  }

  /** Loads a version, unless it has been cleaned up or is yet to come. */
  public Optional<Snapshot> snapshotIfKept(long version) {
    return segmentIfKept(version).map(this::load);
  }

  /**
   * Returns the newest snapshot by reading only the new commits. Fails if the table was replaced.
   */
  public Snapshot advance(Snapshot known) {
    Optional<NewerCommits> listed = NewerCommits.of(known, MAX_STEPS);
    if (listed.isPresent()) {
      return listed.get().reachesTip() ? listed.get().applyTo(known) : reload(known);
    }
    Snapshot current = known;
    for (int step = 0; step < MAX_STEPS; step++) {
      Optional<Commit> next = read(current.version() + 1, false);
      if (next.isEmpty()) {
        if (isTip(known, current.version())) {
          return current;
        }
        break;
      }
      current = current.plus(next.get());
      checkSameTable(known, current.metadata());
    }
    return reload(known);
  }

  /**
   * Returns the commit after a snapshot, or empty if the snapshot is the newest.
   *
   * @throws DeltaException if that commit was cleaned up or lost, or the table was replaced
   */
  public Optional<Commit> next(Snapshot known) {
    long version = known.version() + 1;
    Optional<Commit> next =
        NewerCommits.of(known, 1)
            .filter(listed -> listed.reachesTip() || !listed.commits().isEmpty())
            .map(
                listed ->
                    listed.commits().stream()
                        .findFirst()
                        .map(file -> read(version, file.info(), true)))
            .orElseGet(() -> probeNext(known));
    next.flatMap(commit -> commit.first(Metadata.class))
        .ifPresent(metadata -> checkSameTable(known, metadata));
    return next;
  }

  private Optional<Commit> probeNext(Snapshot known) {
    long version = known.version() + 1;
    Optional<Commit> next = commitIfPresent(version);
    if (next.isPresent() ? isUnchanged(known) : isTip(known, known.version())) {
      return next;
    }
    return reload(known).version() >= version ? Optional.of(commit(version)) : Optional.empty();
  }

  private boolean isTip(Snapshot known, long version) {
    return isCatalogManaged()
        ? ratifiedThrough(version).tip() == version
        : stat(commitFile(version + 2)).isEmpty() && isUnchanged(known);
  }

  boolean isUnchanged(Snapshot known) {
    return isCatalogManaged()
        || stat(known.tip().location()).filter(known.tip()::isSameFile).isPresent();
  }

  Snapshot reload(Snapshot known) {
    Snapshot latest = latestIfExists().orElseThrow(() -> replaced(known, "it was dropped"));
    checkSameTable(known, latest.metadata());
    if (latest.version() < known.version()) {
      throw replaced(known, "its log now ends at version " + latest.version());
    }
    return latest;
  }

  void checkSameTable(Snapshot known, Metadata found) {
    if (!found.id().equals(known.metadata().id())) {
      throw replaced(
          known,
          "it was dropped and recreated, and its id changed from "
              + known.metadata().id()
              + " to "
              + found.id());
    }
  }

  private DeltaException replaced(Snapshot known, String cause) {
    return new DeltaException(
        "The table "
            + table
            + " is no longer the one seen at version "
            + known.version()
            + ": "
            + cause
            + ". Start the job again without its state.");
  }

  /** Reads a commit, or fails with its version and file named. */
  public Commit commit(long version) {
    return commitIfPresent(version).orElseThrow(() -> history().noSuchCommit(version));
  }

  public Optional<Commit> commitIfPresent(long version) {
    return read(version, true);
  }

  /** Reads a commit without its file actions, which is much cheaper. */
  public Optional<Commit> commitHeader(long version) {
    return read(version, false);
  }

  private Optional<Commit> read(long version, boolean withFiles) {
    return locate(version).map(file -> read(version, file, withFiles));
  }

  private Commit read(long version, FileInfo file, boolean withFiles) {
    return Commit.read(table, version, file, LogReads.open(table, file, withFiles), withFiles);
  }

  private Optional<FileInfo> locate(long version) {
    if (!isCatalogManaged()) {
      return stat(commitFile(version));
    }
    RatifiedCommits known = ratifiedThrough(version);
    return version > known.tip()
        ? Optional.empty()
        : Optional.ofNullable(known.unpublished().get(version)).or(() -> stat(commitFile(version)));
  }

  /** Refuses a catalog-managed table that is opened, or made, by its path. */
  public void checkReachedThroughItsCatalog(Protocol protocol) {
    if (TableFeature.CATALOG_MANAGED.isSupportedBy(protocol) && !isCatalogManaged()) {
      throw new DeltaException(
          "Cannot use "
              + table
              + " by its path: with the feature catalogManaged, only the table's catalog knows its newest commits. Go through that catalog, and use the table's name.");
    }
  }

  boolean isCatalogManaged() {
    return table.backend().isCatalogManaged();
  }

  /** Asks the catalog, unless its last answer covers the version. */
  private RatifiedCommits ratifiedThrough(long version) {
    RatifiedCommits known = ratified;
    if (known == null || known.tip() < version) {
      known = LogIo.call(table, folder, () -> table.backend().ratified(table));
      ratified = known;
    }
    return known;
  }

  /** Lists the whole log, to map between versions and times. */
  public History history() {
    LogListing listing = list(0);
    if (listing.latest() < 0) {
      throw noTable();
    }
    return new History(this, listing);
  }

  /**
   * Returns a history that is good only for the times of the versions from one on. It lists the log
   * from a little before that, unless the files' times are out of order there, as in a copied log.
   */
  public History historyFrom(long version) {
    LogListing recent = list(Math.max(0, version - EARLIER_TIMES));
    List<Long> times =
        recent.commits().values().stream().map(file -> file.info().modificationTime()).toList();
    return times.equals(times.stream().sorted().toList()) ? new History(this, recent) : history();
  }

  LogSegment segmentAt(long version) {
    return segmentIfKept(version).orElseThrow(() -> history().noSuchVersion(version));
  }

  private Optional<LogSegment> segmentIfKept(long version) {
    LogListing listing = listFor(version);
    // A listing that ends soon after the version may have stopped short of the first checkpoint.
    long earliest = listing.earliest() < 0 ? list(0).earliest() : listing.earliest();
    return version < 0 || version > listing.latest() || version < earliest
        ? Optional.empty()
        : Optional.of(segment(listing, version));
  }

  private LogSegment segment(LogListing listing, long version) {
    try {
      return listing.segment(version);
    } catch (DeltaException gap) {
      // A listing can miss a file that was created while it ran, yet show a later one.
      return listFor(version).segment(version);
    }
  }

  private Snapshot load(LogSegment segment) {
    return new Snapshot(
        this, segment.version(), segment.tip(), TableState.of(this, segment), segment);
  }

  private LogListing listFor(long version) {
    return new LogFolder(table).listFor(version, ratifiedNow());
  }

  LogListing list(long fromVersion) {
    return new LogFolder(table).list(fromVersion, Long.MAX_VALUE, ratifiedNow());
  }

  /**
   * Call this before listing. A catalog forgets a commit only after that is published, so the
   * listing then has every commit that the answer lacks.
   */
  private RatifiedCommits ratifiedNow() {
    return isCatalogManaged() ? ratifiedThrough(Long.MAX_VALUE) : RatifiedCommits.FOLDER_ALONE;
  }

  Optional<FileInfo> stat(Location file) {
    return LogIo.call(table, file, () -> table.storage().stat(file));
  }

  private DeltaException noTable() {
    return new DeltaException(
        "There is no Delta table at "
            + table
            + ": it has no commits in "
            + FOLDER
            + ". Check the path, or write to it first.");
  }
}
