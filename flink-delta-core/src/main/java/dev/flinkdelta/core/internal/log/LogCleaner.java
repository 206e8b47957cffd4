package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.internal.protocol.TableFeature;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.StagedFiles;
import dev.flinkdelta.core.internal.storage.Storage;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/**
 * Deletes the log files that no version within {@code delta.logRetentionDuration} needs, and no
 * live consumer.
 *
 * <p>The oldest go first: {@link DeltaLog} relies on that to tell the log's tip from a gap.
 */
public final class LogCleaner {
  /**
   * How long sidecars and staged files that nothing names are kept, since their checkpoint or
   * commit may still be being written.
   */
  private static final Duration IN_PROGRESS = Duration.ofDays(1);

  /** What a clean-up deleted, and the oldest version that still opens. */
  public record Result(long files, long bytes, long earliestVersion) {}

  private LogCleaner() {}

  public static Result clean(Snapshot latest, Instant now) throws IOException {
    return clean(latest, now, TableProperties.LOG_RETENTION.get(latest.metadata()));
  }

  /** Cleans with another retention than the table's. */
  public static Result clean(Snapshot latest, Instant now, Duration retention) throws IOException {
    latest.checkWritable();
    UpkeepKind.LOG_CLEANUP.checkPermittedOn(latest.table());
    DeltaLog log = latest.log();
    Storage storage = log.table().storage();
    Instant retained = now.minus(retention);
    List<FileInfo> sidecars = storage.list(log.folder().child(CheckpointReader.SIDECARS));
    // Only the oldest part of the log matters, and with sidecars the checkpoints soon after it.
    long horizon =
        (sidecars.isEmpty() ? retained : retained.plus(IN_PROGRESS.multipliedBy(2))).toEpochMilli();
    LogFolder.Oldest oldest = new LogFolder(log.table()).oldest(horizon);
    List<FileInfo> entries = oldest.entries();
    LogListing listing = new LogListing(log.table(), entries);
    // The version that was current when the retention began must open too.
    long cutoff = new History(log, listing, latest.metadata()).lastAtOrBefore(retained).orElse(-1);
    for (ConsumerPosition unread : Consumers.live(latest, now)) {
      cutoff = Math.min(cutoff, unread.baseVersion());
    }
    long checkpoint = Objects.requireNonNullElse(listing.checkpoints().floorKey(cutoff), -1L);
    long protectedBefore =
        latest.supports(TableFeature.CHECKPOINT_PROTECTION)
            ? TableProperties.PROTECTED_BEFORE_VERSION.get(latest.metadata())
            : 0;
    // The protected versions go all at once or not at all.
    long kept = checkpoint < protectedBefore ? -1 : checkpoint;
    List<FileInfo> expired = new ArrayList<>();

    for (LogFile file : listing.files()) {
      if (file.version() < kept
          || (file.version() == kept && file.kind() == LogFile.Kind.COMPACTED)) {
        expired.add(file.info());
      }
    }
    if (protectedBefore > 0) {
      // Delete checkpoints last. If the clean-up stops midway, readers still need them to skip the
      // protected commits.
      expired.sort(Comparator.comparing(file -> file.name().contains(".checkpoint.")));
    }
    long abandoned = now.minus(IN_PROGRESS).toEpochMilli();
    entries.stream()
        .filter(file -> StagedFiles.isStaged(file.name()) && file.modificationTime() < abandoned)
        .forEach(expired::add);
    expired.addAll(unusedSidecars(latest, listing, oldest.whole(), sidecars, kept, abandoned));
    if (kept > 0 && !expired.isEmpty()) {
      // Proves that the checkpoint is readable before the commits behind it go.
      log.snapshotAt(kept).files().drain(file -> {});
    }
    long bytes = 0;
    for (FileInfo file : expired) {
      storage.delete(file.location());
      bytes += file.size();
    }
    return new Result(expired.size(), bytes, Math.max(kept, listing.earliest()));
  }

  private static List<FileInfo> unusedSidecars(
      Snapshot latest,
      LogListing listing,
      boolean whole,
      List<FileInfo> sidecars,
      long kept,
      long abandoned) {
    List<LogFile> checkpoints =
        listing.files().stream()
            .filter(file -> file.kind() == LogFile.Kind.CHECKPOINT && file.info().size() > 0)
            .toList();
    if (whole) {
      return UnusedSidecars.among(latest.log(), sidecars, checkpoints, kept, abandoned);
    }
    // The checkpoints that are not listed were begun after this time.
    long begun = listing.newestCommitTime() - IN_PROGRESS.toMillis();
    boolean followKept =
        checkpoints.stream()
            .anyMatch(file -> file.version() >= kept && file.info().modificationTime() < begun);
    return followKept
        ? UnusedSidecars.among(
            latest.log(), sidecars, checkpoints, kept, Math.min(abandoned, begun))
        : List.of();
  }
}
