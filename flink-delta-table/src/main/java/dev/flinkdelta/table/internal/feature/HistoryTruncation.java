package dev.flinkdelta.table.internal.feature;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.TableProperty;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.History;
import dev.flinkdelta.core.internal.log.LogCleaner;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;

/**
 * TRUNCATE HISTORY: cleans the log down to {@code
 * delta.dropFeatureTruncateHistory.retentionDuration}, and refuses to go on while a version that is
 * left needs the feature.
 */
record HistoryTruncation(TableRef table, DroppableFeature feature) {
  /** Is told whether this very statement had to remove traces of the feature. */
  void requireNoUse(boolean wasInUse) throws IOException {
    // The log can be cleaned only up to a checkpoint, whose own commit must be free of the feature.
    Snapshot latest = DropFeature.commitCheckpoint(table);
    if (wasInUse) {
      throw tooSoon(latest, "the table no longer uses it, but its history does");
    }
    clean(latest);
    DeltaLog log = table.log();
    History history = log.history();
    if (feature.isUsedIn(log.snapshotAt(history.earliestVersion()))
        || history.versions().stream()
            .anyMatch(
                version -> log.commit(version).actions().stream().anyMatch(feature::isUsedBy))) {
      throw tooSoon(latest, "versions that use it are still in the log");
    }
  }

  /** Requires that the versions which {@code checkpointProtection} guards are gone. */
  void requireNothingProtected(Snapshot snapshot) throws IOException {
    long protectedBefore = TableProperties.PROTECTED_BEFORE_VERSION.get(snapshot.metadata());
    if (oldestVersion() < protectedBefore) {
      clean(DropFeature.commitCheckpoint(table));
      if (oldestVersion() < protectedBefore) {
        throw tooSoon(
            snapshot,
            "the log still has versions before " + protectedBefore + ", which it protects");
      }
    }
  }

  private long oldestVersion() {
    History history = table.log().history();
    return Math.min(history.earliestVersion(), history.earliestCommit());
  }

  private static void clean(Snapshot latest) throws IOException {
    LogCleaner.clean(
        latest, Instant.now(), TableProperties.TRUNCATED_HISTORY_RETENTION.get(latest.metadata()));
  }

  private DeltaException tooSoon(Snapshot latest, String cause) {
    TableProperty<Duration> retention = TableProperties.TRUNCATED_HISTORY_RETENTION;
    return DropFeature.refusal(
        table,
        feature.logName,
        "%s. Run the statement again when those versions are older than '%s' (%s) and every consumer has read them.%s"
            .formatted(
                cause,
                retention.key(),
                retention.text(latest.metadata().configuration()),
                feature.concernsReaders
                    ? " Without TRUNCATE HISTORY, the feature goes at once."
                    : ""));
  }
}
