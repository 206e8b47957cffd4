package dev.flinkdelta.core.internal.log;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.thread.Threads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes checkpoints and compacted files, cleans the log and runs the {@link PostCommitHook}s, as
 * commits make them due.
 *
 * <p>None of that is needed for correctness, so a failure is a warning and a count.
 */
public final class LogUpkeep implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LogUpkeep.class);

  private static final Duration LONGEST_CLEANING_PAUSE = Duration.ofHours(1);

  private static final Duration WAIT_AT_CLOSE = Duration.ofSeconds(20);

  /** A cancelled task closes too, and Flink ends its whole process if that takes three minutes. */
  private static final Duration WAIT_FOR_HOOKS = Duration.ofMinutes(2);

  static final List<PostCommitHook> HOOKS =
      ServiceLoader.load(PostCommitHook.class, LogUpkeep.class.getClassLoader()).stream()
          .map(ServiceLoader.Provider::get)
          .toList();

  private final @Nullable ExecutorService thread;
  private final List<PendingHook> hooks = HOOKS.stream().map(PendingHook::new).toList();
  private final Map<Location, Snapshot> due = new ConcurrentHashMap<>();
  private final Map<Location, Checkpoints> checkpoints = new ConcurrentHashMap<>();
  private final Map<Location, Instant> nextCleaning = new ConcurrentHashMap<>();
  private final AtomicLong failures = new AtomicLong();

  private LogUpkeep(@Nullable ExecutorService thread) {
    this.thread = thread;
  }

  /** Works in the caller's thread, for a statement that commits once. Needs no closing. */
  public static LogUpkeep inline() {
    return new LogUpkeep(null);
  }

  /** Works in its own thread, for any number of tables, and skips work that it falls behind on. */
  public static LogUpkeep background() {
    return new LogUpkeep(Executors.newSingleThreadExecutor(Threads.daemons("delta-log-upkeep")));
  }

  public long failures() {
    return failures.get();
  }

  /** Waits for the table's backend at most as long as the timeout. */
  public void afterCommit(Snapshot committed, Duration timeout) {
    // Not left to the background thread, since a catalog holds only a few unpublished commits.
    guarded(committed, () -> Deadline.call(timeout, () -> tellBackend(committed)));
    Location root = committed.table().root();
    if (Checkpoints.isBetweenCheckpoints(committed)) {
      submit(committed, () -> checkpoint(committed));
    } else if (Checkpoints.isTurn(committed) && due.put(root, committed) == null) {
      submit(committed, () -> checkpoint(requireNonNull(due.remove(root))));
    }
  }

  /** Does the same after a commit of our own, and then runs the hooks. */
  public void afterCommit(Snapshot committed, Commit commit, Duration timeout) {
    afterCommit(committed, timeout);
    for (PendingHook hook : hooks) {
      if (hook.offer(committed, commit)) {
        submit(committed, () -> hook.run(committed.table().root()));
      }
    }
  }

  private static boolean tellBackend(Snapshot committed) {
    try {
      committed.table().backend().afterCommit(committed);
      return true;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean checkpoint(Snapshot snapshot) throws IOException {
    Location root = snapshot.table().root();
    boolean written = checkpoints.computeIfAbsent(root, table -> new Checkpoints()).tend(snapshot);
    Instant now = Instant.now();
    if (written
        && TableProperties.LOG_CLEANUP.get(snapshot.metadata())
        && UpkeepKind.LOG_CLEANUP.isPermittedOn(snapshot.table())
        && !now.isBefore(nextCleaning.getOrDefault(root, now))) {
      // Cleaning lists the whole log, so it runs only as often as the retention calls for.
      Duration pause = TableProperties.LOG_RETENTION.get(snapshot.metadata()).dividedBy(10);
      nextCleaning.put(root, now.plus(Collections.min(List.of(pause, LONGEST_CLEANING_PAUSE))));
      LogCleaner.clean(snapshot, now);
    }
    return written;
  }

  private void submit(Snapshot snapshot, LogIo.Step<Boolean> work) {
    if (thread == null) {
      guarded(snapshot, work);
    } else {
      thread.execute(() -> guarded(snapshot, work));
    }
  }

  private void guarded(Snapshot snapshot, LogIo.Step<Boolean> work) {
    try {
      work.run();
    } catch (IOException | RuntimeException | LinkageError e) {
      failures.incrementAndGet();
      LOG.warn("Log upkeep of {} failed. No data is lost; it runs again later.", snapshot, e);
    }
  }

  /** Lets pending work finish for a while, so that a job which ends leaves its checkpoint. */
  @Override
  public void close() {
    if (thread == null) {
      return;
    }
    thread.shutdown();
    Duration wait =
        hooks.stream().anyMatch(PendingHook::isAwaited) ? WAIT_FOR_HOOKS : WAIT_AT_CLOSE;
    if (Threads.awaitOrInterrupt(thread, wait)) {
      LOG.warn(
          "Log upkeep did not end within {} seconds. No data is lost, but files for other readers may be behind until the next commit.",
          wait.toSeconds());
    }
  }
}
