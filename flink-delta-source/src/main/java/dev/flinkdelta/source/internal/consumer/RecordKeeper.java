package dev.flinkdelta.source.internal.consumer;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.ConsumerPosition;
import dev.flinkdelta.core.internal.log.ConsumerRecord;
import dev.flinkdelta.core.internal.thread.Threads;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes a consumer's record on a thread of its own, so that a slow store holds up no split. It
 * also writes while nothing is read, so that the consumer of a running job never expires.
 *
 * <p>If two running scans use one id, the older keeps it and the newer fails. Otherwise the record
 * of the faster would let VACUUM delete what the slower needs.
 */
final class RecordKeeper implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RecordKeeper.class);
  private static final Duration LONGEST_SILENCE = Duration.ofMinutes(1);
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(20);

  private final ScanConsumer consumer;
  private final String tableId;
  private final Consumer<DeltaException> failJob;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(Threads.daemons("delta-consumer"));
  private volatile @Nullable ConsumerPosition wanted;
  private volatile @Nullable ConsumerPosition written;
  private volatile boolean ending;
  private volatile boolean wasReset;

  RecordKeeper(ScanConsumer consumer, String tableId, Consumer<DeltaException> failJob) {
    this.consumer = consumer;
    this.tableId = tableId;
    this.failJob = failJob;
  }

  /** Takes the record over in the caller's thread, so that a job without the right fails. */
  void start(@Nullable ConsumerPosition position) {
    consumer.store().clearReset(consumer.id());
    wanted = position;
    if (position != null) {
      put(position);
    }
    Duration expiration = consumer.expiration();
    long pause = LONGEST_SILENCE.toMillis();
    if (expiration != null) {
      pause = Math.max(10, Math.min(pause, expiration.toMillis() / 4));
    }
    var unused = thread.scheduleWithFixedDelay(this::write, pause, pause, TimeUnit.MILLISECONDS);
  }

  /** Fails a job that comes back from a failover and finds a reset from while it ran. */
  boolean givesWayToReset() {
    Optional<ConsumerRecord> reset =
        consumer
            .store()
            .pendingReset(consumer.id())
            .filter(found -> found.updated().isAfter(consumer.planned()));
    reset.ifPresent(this::giveWayTo);
    return reset.isPresent();
  }

  synchronized void record(ConsumerPosition position) {
    if (!thread.isShutdown()) {
      wanted = position;
      thread.execute(
          () -> {
            if (!Objects.equals(wanted, written)) {
              write();
            }
          });
    }
  }

  /** Records the last position, unless the consumer was dropped or the next job has taken over. */
  void recordLast(ConsumerPosition position) {
    ending = true;
    record(position);
  }

  private void write() {
    ConsumerPosition position = wanted;
    try {
      if (position != null && !wasReset && (written == null || isStillOurs())) {
        put(position);
        consumer.store().pendingReset(consumer.id()).ifPresent(this::giveWayTo);
      }
    } catch (RuntimeException e) {
      LOG.warn(
          "Could not record that {} is at {}. Its record stays behind.", consumer, position, e);
    }
  }

  private boolean isStillOurs() {
    ConsumerRecord found = consumer.store().find(consumer.id()).orElse(null);
    if (found == null) {
      // The consumer was dropped. A job that goes on still needs its files, but a record from one
      // that has ended would keep them for nobody. Writing to the folder of a dropped table would
      // bring the folder back.
      return !ending && consumer.spec().table().log().exists();
    } else if (consumer.owner().equals(found.owner())) {
      return true;
    } else if (ending) {
      return false;
    } else if (found.owner() == null) {
      stopForReset(found);
      return false;
    } else if (found.owner().compareTo(consumer.owner()) < 0) {
      stop("an older scan is still running under that name. Give each its own 'consumer-id'");
      return false;
    }
    LOG.warn("A newer scan also reads as {}. This one takes the name back.", consumer);
    return true;
  }

  /** Puts back a reset that landed between this scan's look at the record and its write. */
  private void giveWayTo(ConsumerRecord reset) {
    wasReset = true;
    consumer.store().put(reset);
    if (!ending) {
      stopForReset(reset);
    }
  }

  private void stopForReset(ConsumerRecord reset) {
    stop("it was reset to " + reset.next() + ". Start the job without state to read from there");
  }

  private void stop(String cause) {
    ending = true;
    failJob.accept(new DeltaException("Cannot go on as " + consumer + ": " + cause + "."));
  }

  private void put(ConsumerPosition position) {
    consumer
        .store()
        .put(
            new ConsumerRecord(
                consumer.id(),
                tableId,
                position,
                Instant.now(),
                consumer.expiration(),
                consumer.owner()));
    written = position;
  }

  /** Waits for a write that is under way. */
  @Override
  public void close() {
    synchronized (this) {
      ending = true;
      thread.shutdown();
    }
    Threads.awaitOrInterrupt(thread, CLOSE_TIMEOUT);
  }
}
