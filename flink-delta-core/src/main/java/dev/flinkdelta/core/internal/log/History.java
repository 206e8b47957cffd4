package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The versions of a table and their times, as of one listing.
 *
 * <p>A version's time is its in-commit timestamp where the table has them. Otherwise it is its
 * file's time, raised as Spark does so that times always increase.
 */
public final class History {
  private final DeltaLog log;
  private final LogListing listing;
  private final Map<Long, Long> times = new HashMap<>();
  private @Nullable Long inCommitSince;

  History(DeltaLog log, LogListing listing) {
    this.log = log;
    this.listing = listing;
    long previous = Long.MIN_VALUE;
    for (LogFile commit : listing.commits().values()) {
      previous = Math.max(previous + 1, commit.info().modificationTime());
      times.put(commit.version(), previous);
    }
  }

  /** Takes a listing of the log's oldest part, and the metadata of the newest version. */
  History(DeltaLog log, LogListing oldest, Metadata latest) {
    this(log, oldest);
    this.inCommitSince = inCommitSince(latest);
  }

  /** Returns the oldest version that can be read as a snapshot. */
  public long earliestVersion() {
    return listing.earliest() < 0 ? earliestCommit() : listing.earliest();
  }

  /** Returns the oldest version whose commit is still in the log. */
  public long earliestCommit() {
    return listing.commits().isEmpty() ? latestVersion() : listing.commits().firstKey();
  }

  public long latestVersion() {
    return listing.latest();
  }

  /** Returns the versions that have a commit file, oldest first. */
  public List<Long> versions() {
    return List.copyOf(listing.commits().keySet());
  }

  /** Returns the versions that have a checkpoint, oldest first. */
  public List<Long> checkpointVersions() {
    return List.copyOf(listing.checkpoints().keySet());
  }

  /** Returns a version's time in epoch milliseconds. */
  public long timestampOf(long version) {
    Long fileTime = times.get(version);
    if (fileTime == null) {
      return log.commit(version).timestamp();
    }
    return version < inCommitSince()
        ? fileTime
        : log.commitHeader(version).map(Commit::timestamp).orElse(fileTime);
  }

  /** Returns the version for time travel, or fails with the range of times that exist. */
  public long versionAsOf(Instant time) {
    long first = Math.max(earliestVersion(), earliestCommit());
    Instant from = Instant.ofEpochMilli(timestampOf(first));
    Instant to = Instant.ofEpochMilli(timestampOf(latestVersion()));
    if (time.isBefore(from) || time.truncatedTo(ChronoUnit.MILLIS).isAfter(to)) {
      throw new DeltaException(
          "Cannot read "
              + log.table()
              + " as of "
              + time
              + ": it has versions "
              + first
              + " to "
              + latestVersion()
              + ", from "
              + from
              + " to "
              + to
              + ". Choose a time in that range, or a version.");
    }
    return lastAtOrBefore(time).orElseThrow();
  }

  public OptionalLong lastAtOrBefore(Instant time) {
    List<Long> versions = versions();
    int count = countUpTo(versions, time.toEpochMilli());
    return count == 0 ? OptionalLong.empty() : OptionalLong.of(versions.get(count - 1));
  }

  public OptionalLong firstAtOrAfter(Instant time) {
    List<Long> versions = versions();
    int count = countUpTo(versions, time.minusNanos(1).toEpochMilli());
    return count == versions.size() ? OptionalLong.empty() : OptionalLong.of(versions.get(count));
  }

  /** Describes the commits that exist, for an error. */
  public String describeCommits() {
    return "versions " + earliestCommit() + " to " + latestVersion();
  }

  DeltaException noSuchCommit(long version) {
    return new DeltaException(
        "Version %s of %s is not in its log: %s was cleaned up or lost. Start from a version that exists (%s), and raise 'delta.logRetentionDuration' if readers fall this far behind."
            .formatted(version, log.table(), log.commitFile(version), describeCommits()));
  }

  DeltaException noSuchVersion(long version) {
    return new DeltaException(
        "Cannot read version %s of %s: it has versions %s to %s. Choose one of those."
            .formatted(version, log.table(), earliestVersion(), latestVersion()));
  }

  private int countUpTo(List<Long> versions, long millis) {
    // File times before the switch to in-commit timestamps may be later than those after it.
    int split = (int) versions.stream().filter(version -> version < inCommitSince()).count();
    boolean recent = split < versions.size() && timestampOf(versions.get(split)) <= millis;
    int low = recent ? split : 0;
    int high = recent ? versions.size() : split;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (timestampOf(versions.get(middle)) <= millis) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private long inCommitSince() {
    if (inCommitSince == null) {
      inCommitSince = inCommitSince(log.snapshotAt(latestVersion()).metadata());
    }
    return inCommitSince;
  }

  private static long inCommitSince(Metadata latest) {
    return TableProperties.IN_COMMIT_TIMESTAMPS.get(latest)
        ? TableProperties.IN_COMMIT_TIMESTAMPS_SINCE_VERSION.get(latest)
        : Long.MAX_VALUE;
  }
}
