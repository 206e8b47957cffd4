package dev.flinkdelta.sharing.internal.server.view;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.sharing.internal.server.config.TableConfig;
import dev.flinkdelta.sharing.internal.server.http.ApiException;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets requests wait for a view's {@link ViewUpdater}, which runs on one thread at a time. */
public final class View {
  private static final Logger LOG = LoggerFactory.getLogger(View.class);

  /**
   * How long a request waits for the view to catch up. This is less than the clients' own timeouts.
   */
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private record Update(Snapshot target, Future<?> result) {
    boolean covers(Snapshot wanted) {
      return target.metadata().id().equals(wanted.metadata().id())
          && target.version() >= wanted.version();
    }
  }

  private final TableConfig config;
  private final ExecutorService threads;
  private final ViewUpdater updater;
  private @Nullable Update last;
  private volatile @Nullable ViewVersion published;

  public View(TableConfig config, ExecutorService threads, Clock clock) {
    this.config = config;
    this.threads = threads;
    this.updater = new ViewUpdater(config, clock);
  }

  /** Fails with the config's line if the view does not fit a table. */
  public void check(Metadata source) {
    ViewProjection.of(requireNonNull(config.view()), source);
  }

  /** Waits for the view to reach a version. If that takes too long, returns an earlier version. */
  public ViewVersion await(Snapshot wanted) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    Update earlier = lastUpdate();
    try {
      ViewVersion copy = published;
      while (copy == null || !copy.isOf(wanted) || copy.source().version() < wanted.version()) {
        Update update = start(wanted);
        try {
          update.result().get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException e) {
          // An update from before this request, or for an older version, may have met a fault that
          // is mended by now.
          if (!update.equals(earlier) && update.covers(wanted)) {
            throw e;
          }
        }
        copy = published;
      }
      return copy;
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw new DeltaException(
          "Cannot update the view "
              + config.name()
              + ": "
              + (cause instanceof DeltaException ? cause.getMessage() : cause),
          cause);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw notReady();
    } catch (TimeoutException e) {
      return Optional.ofNullable(published)
          .filter(copy -> copy.isOf(wanted))
          .orElseThrow(this::notReady);
    }
  }

  public void follow(Snapshot latest) {
    start(latest);
  }

  private synchronized @Nullable Update lastUpdate() {
    return last;
  }

  /** Starts an update, or returns the one that is under way. */
  private synchronized Update start(Snapshot wanted) {
    if (last == null || last.result().isDone()) {
      Future<?> result =
          threads.submit(
              () -> {
                try {
                  published = updater.catchUp(wanted);
                  return null;
                } catch (IOException | RuntimeException e) {
                  LOG.warn("Cannot update the view {}.", config.name(), e);
                  throw e;
                }
              });
      last = new Update(wanted, result);
    }
    return last;
  }

  private ApiException notReady() {
    return new ApiException(
        503, "TEMPORARILY_UNAVAILABLE", config.name() + " is being prepared. Try again.");
  }
}
