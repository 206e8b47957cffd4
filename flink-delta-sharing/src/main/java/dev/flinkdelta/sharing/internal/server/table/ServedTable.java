package dev.flinkdelta.sharing.internal.server.table;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.sharing.internal.server.config.TableConfig;
import dev.flinkdelta.sharing.internal.server.view.View;
import dev.flinkdelta.sharing.internal.server.view.ViewVersion;
import java.time.Clock;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A shared table that keeps up with its log. Every request sees the commits made before it. */
public final class ServedTable {
  private static final Logger LOG = LoggerFactory.getLogger(ServedTable.class);

  private final TableConfig config;
  private final @Nullable View view;
  private volatile @Nullable Snapshot known;

  public ServedTable(TableConfig config, ExecutorService viewThreads, Clock clock) {
    this.config = config;
    this.view = config.view() == null ? null : new View(config, viewThreads, clock);
  }

  public SharedHistory timeline() {
    Snapshot latest = latest();
    if (view == null) {
      return new SharedHistory(config, latest, latest);
    }
    ViewVersion copy = view.await(latest);
    return new SharedHistory(config, copy.source(), copy.view());
  }

  /**
   * Fails with the config's line if a filter or a column does not fit the table.
   *
   * @return a warning if the table cannot be read, which it may be later
   */
  public Optional<String> check() {
    Metadata metadata;
    try {
      if (view == null && config.partitionFilter() == null && !config.source().root().isLocal()) {
        return Optional.empty();
      }
      metadata = latest().metadata();
    } catch (DeltaException e) {
      return Optional.of(config.place() + ": " + e.getMessage());
    }
    TableConfig.Filter filter = config.partitionFilter();
    if (view != null) {
      view.check(metadata);
    } else if (filter != null) {
      PartitionPredicate.of(filter, metadata);
    }
    return Optional.empty();
  }

  /** Brings a view up to date ahead of requests, without waiting for it. */
  public void follow() {
    try {
      if (view != null) {
        view.follow(latest());
      }
    } catch (RuntimeException e) {
      LOG.warn("Cannot follow the source of {}.", config.name(), e);
    }
  }

  private Snapshot latest() {
    DeltaLog log = config.origin().refresh().log();
    Snapshot before = known;
    if (before != null && !before.log().folder().equals(log.folder())) {
      before = null;
    }
    Snapshot latest;
    try {
      latest = before == null ? log.latest() : before.log().advance(before);
    } catch (DeltaException e) {
      if (before == null) {
        throw e;
      }
      // The table may have been replaced. The config shares a location, so the new table is served.
      latest = log.latest();
    }
    known = latest;
    return latest;
  }
}
