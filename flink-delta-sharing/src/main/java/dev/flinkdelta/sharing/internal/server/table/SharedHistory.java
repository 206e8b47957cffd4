package dev.flinkdelta.sharing.internal.server.table;

import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.History;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.sharing.internal.server.config.TableConfig;
import dev.flinkdelta.sharing.internal.server.http.ApiException;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The versions of a shared table, as one request sees them. It keeps out those that are not shared.
 *
 * <p>Version numbers and times are those of the source table. A view's own table may start at a
 * later version of the source, and its numbers are translated by that offset.
 */
public final class SharedHistory {
  private final TableConfig config;
  private final Snapshot source;
  private final Snapshot served;
  private final long offset;
  private @Nullable History history;
  private long earliest = -1;

  // A stream asks for recent versions again and again, and these spare it the whole log's listing.
  private @Nullable Snapshot oldestLoaded;
  private @Nullable History recent;
  private long recentFrom;

  SharedHistory(TableConfig config, Snapshot source, Snapshot served) {
    this.config = config;
    this.source = source;
    this.served = served;
    this.offset = source.version() - served.version();
    if (source.version() < config.startVersion()) {
      throw ApiException.invalid(
          config.name()
              + " is shared from version "
              + config.startVersion()
              + ", which it has not reached.");
    }
  }

  public TableConfig config() {
    return config;
  }

  public long latest() {
    return source.version();
  }

  /**
   * Identifies the table in tokens, so that they are not valid for a new table at the same path.
   */
  public String identity() {
    return config.name() + " " + served.metadata().id();
  }

  public void requireHistory() {
    if (!config.historyShared()) {
      throw ApiException.forbidden(
          "The history of "
              + config.name()
              + " is not shared. Query it without a version or a time,"
              + " or ask its provider to set 'historyShared'.");
    }
  }

  public Snapshot at(long version) {
    if (version == latest()) {
      return served;
    }
    check(version, 0);
    return oldestLoaded != null && oldestLoaded.version() == version - offset
        ? oldestLoaded
        : served.log().snapshotAt(version - offset);
  }

  /** Refuses a version whose changes are not available. */
  public void checkChanges(long version) {
    // If a view's table started after version 0, its first commit holds all rows and not just
    // changes.
    check(version, offset == 0 ? 0 : offset + 1);
  }

  private void check(long version, long least) {
    if (version >= Math.max(least, config.startVersion())
        && version <= latest()
        && isKept(version)) {
      return;
    }
    long first = Math.max(least, earliest());
    if (version < first || version > latest()) {
      throw ApiException.invalid(
          "Version %d of %s is not available: the first is %d, and the latest %d."
              .formatted(version, config.name(), first, latest()));
    }
  }

  private boolean isKept(long version) {
    long own = version - offset;
    if (oldestLoaded != null && oldestLoaded.version() <= own) {
      return true;
    }
    Optional<Snapshot> found =
        own >= 0
                && source.log().commitHeader(version).isPresent()
                && (config.view() == null || served.log().commitHeader(own).isPresent())
            ? served.log().snapshotIfKept(own)
            : Optional.empty();
    found.ifPresent(snapshot -> oldestLoaded = snapshot);
    return found.isPresent();
  }

  public Commit commit(long version) {
    return served.log().commit(version - offset);
  }

  /** Returns a commit without its files. */
  public Commit header(long version) {
    return served.log().commitHeader(version - offset).orElseGet(() -> commit(version));
  }

  public long timestampOf(long version) {
    if (history != null) {
      return history.timestampOf(version);
    } else if (recent == null || version < recentFrom) {
      recent = source.log().historyFrom(version);
      recentFrom = version;
    }
    return recent.timestampOf(version);
  }

  /** Returns the version to travel to. A time after the latest commit has none yet. */
  public long asOf(Instant time) {
    if (time.toEpochMilli() > history().timestampOf(latest())) {
      throw outOfRange(time);
    }
    return lastAtOrBefore(time);
  }

  public long lastAtOrBefore(Instant time) {
    long version = Math.min(latest(), history().lastAtOrBefore(time).orElse(-1));
    if (version < earliest()) {
      throw outOfRange(time);
    }
    return version;
  }

  /** Returns the first version from a time on. It is never one that would skip shared changes. */
  public long firstAtOrAfter(Instant time) {
    long found = history().firstAtOrAfter(time).orElse(Long.MAX_VALUE);
    long version = Math.max(found, config.startVersion());
    boolean afterCleanUp = version > config.startVersion() && version == history().earliestCommit();
    if (version > latest()
        || version < earliest()
        || (afterCleanUp && time.toEpochMilli() < timestampOf(version))) {
      throw outOfRange(time);
    }
    return version;
  }

  private ApiException outOfRange(Instant time) {
    long first = Math.min(earliest(), latest());
    return ApiException.invalid(
        "%s has no version for %s: its versions are from %s to %s."
            .formatted(
                config.name(),
                time,
                Instant.ofEpochMilli(timestampOf(first)),
                Instant.ofEpochMilli(timestampOf(latest()))));
  }

  private long earliest() {
    if (earliest < 0) {
      History own = config.view() == null ? history() : served.log().history();
      earliest =
          Math.max(
              Math.max(config.startVersion(), history().earliestCommit()),
              offset + Math.max(own.earliestVersion(), own.earliestCommit()));
    }
    return earliest;
  }

  private History history() {
    if (history == null) {
      history = source.log().history();
    }
    return history;
  }
}
