package dev.flinkdelta.sharing.internal.server.view;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.ConcurrentCommitException;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.History;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.vacuum.Vacuum;
import dev.flinkdelta.core.internal.vacuum.VacuumPlan;
import dev.flinkdelta.sharing.internal.server.access.Hashes;
import dev.flinkdelta.sharing.internal.server.config.TableConfig;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a view's own table in step with its source.
 *
 * <p>The table lies in {@code ID/FIRST}, where the id stands for the source and the view's
 * definition, so that no copy made for one definition is served for another. Its version N shows
 * the source's version FIRST + N. Where the source cannot be followed, because its log or files
 * were cleaned up or it lacked a column for a time, a new table starts after the gap.
 */
final class ViewUpdater {
  private static final Logger LOG = LoggerFactory.getLogger(ViewUpdater.class);
  private static final Duration SWEEP_INTERVAL = Duration.ofHours(6);

  private final TableConfig config;
  private final TableConfig.View view;
  private final CopyWriter writer;
  private final Clock clock;
  private @Nullable ViewVersion reached;
  private Instant nextSweep;

  ViewUpdater(TableConfig config, Clock clock) {
    this.clock = clock;
    this.nextSweep = clock.instant().plus(Duration.ofMinutes(10));
    this.config = config;
    this.view = requireNonNull(config.view());
    this.writer = new CopyWriter(config);
  }

  /**
   * Copies versions until the view has reached the given one. After a failure, the next call
   * continues from what is stored.
   */
  synchronized ViewVersion catchUp(Snapshot latest) throws IOException {
    ViewProjection.of(view, latest.metadata());
    ViewVersion copy = reached != null && reached.isOf(latest) ? reached : null;
    reached = null;
    while (copy == null || copy.source().version() < latest.version()) {
      if (Thread.currentThread().isInterrupted()) {
        throw new IOException("The server is stopping");
      }
      try {
        copy = copy == null ? open(latest) : step(copy, latest);
      } catch (ConcurrentCommitException e) {
        LOG.debug("Another server has copied this version of {}.", config.name(), e);
        copy = null;
      }
    }
    reached = copy;
    sweepIfDue(copy.view());
    return copy;
  }

  private ViewVersion open(Snapshot latest) throws IOException {
    History history = latest.log().history();
    List<Long> starts =
        config.source().at(folder(latest)).storage().list(folder(latest)).stream()
            .map(FileInfo::name)
            .filter(name -> name.matches("\\d{1,18}"))
            .map(Long::valueOf)
            .sorted(Comparator.reverseOrder())
            .toList();
    for (long first : starts) {
      Optional<Snapshot> found = table(latest, first).log().latestIfExists();
      if (found.isPresent()) {
        long version = CopyWriter.sourceVersion(found.get());
        if (version != first + found.get().version() || version > history.latestVersion()) {
          throw new DeltaException(
              "Its copy no longer matches its source, so one of them was changed by hand. Delete "
                  + folder(latest)
                  + ".");
        } else if (version < history.earliestVersion()) {
          return begin(latest.version(), latest);
        }
        writer.resume(found.get());
        return new ViewVersion(latest.log().snapshotAt(version), found.get());
      }
    }
    // The copy starts one version early, so that the changes of the first shared version are known.
    long first = Math.max(config.startVersion() - 1, history.earliestVersion());
    return begin(config.historyShared() ? first : latest.version(), latest);
  }

  private ViewVersion step(ViewVersion copy, Snapshot latest) throws IOException {
    long version = copy.source().version() + 1;
    Optional<Commit> commit = latest.log().commitIfPresent(version);
    if (commit.isEmpty()) {
      return begin(latest.version(), latest);
    } else if (commit
        .get()
        .first(Metadata.class)
        .filter(m -> !ViewProjection.fits(view, m))
        .isPresent()) {
      return begin(version, latest);
    }
    try {
      return writer.apply(copy, commit.get());
    } catch (IOException | RuntimeException e) {
      if (version < latest.version() && isVacuumed(e)) {
        return begin(latest.version(), latest);
      }
      throw e;
    }
  }

  /** Starts a table at the first version, from a given one on, that the view fits. */
  private ViewVersion begin(long version, Snapshot latest) throws IOException {
    Snapshot source = version >= latest.version() ? latest : latest.log().snapshotAt(version);
    while (!ViewProjection.fits(view, source.metadata())) {
      source = source.plus(latest.log().commit(source.version() + 1));
    }
    try {
      return writer.create(source, table(latest, source.version()), id(latest));
    } catch (IOException | RuntimeException e) {
      if (source.version() < latest.version() && isVacuumed(e)) {
        return begin(latest.version(), latest);
      }
      throw e;
    }
  }

  private static boolean isVacuumed(Exception failure) {
    return ExceptionUtils.findThrowable(failure, NoSuchFileException.class).isPresent();
  }

  /** Unlike VACUUM this makes no commit, which would put the versions out of step. */
  private void sweepIfDue(Snapshot copy) {
    if (clock.instant().isAfter(nextSweep)) {
      nextSweep = clock.instant().plus(SWEEP_INTERVAL);
      try {
        Vacuum.sweep(VacuumPlan.of(copy.log(), null, false), false);
      } catch (IOException | RuntimeException e) {
        LOG.warn("Cannot delete the old files of the view {}.", config.name(), e);
      }
    }
  }

  private String id(Snapshot source) {
    TableConfig.Filter filter = view.rowFilter();
    List<String> definition =
        new ArrayList<>(
            List.of(
                source.metadata().id(),
                config.source().toString(),
                config.name().toString(),
                config.historyShared() + " " + config.startVersion(),
                filter == null ? "" : filter.sql()));
    definition.addAll(view.columns());
    return UUID.nameUUIDFromBytes(Hashes.sha256(Json.write(Json.array(definition)))).toString();
  }

  private Location folder(Snapshot source) {
    return view.location().child(id(source));
  }

  private TableRef table(Snapshot source, long first) {
    return config.source().at(folder(source).child(String.valueOf(first)));
  }
}
