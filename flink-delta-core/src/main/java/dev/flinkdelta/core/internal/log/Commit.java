package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.CommitInfo;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.ReadableFile;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** One version's log entry. */
public record Commit(long version, FileInfo file, List<Action> actions) {
  /** Reads a commit's content, and closes it. Leaving out the file actions is much cheaper. */
  static Commit read(
      TableRef table, long version, FileInfo file, ReadableFile content, boolean withFiles) {
    return new Commit(
        version,
        file,
        JsonLogReader.open(table, content, withFiles)
            .mapNonNull(action -> withFiles || !(action instanceof FileAction) ? action : null)
            .toList());
  }

  public <T extends Action> List<T> all(Class<T> kind) {
    return actions.stream().filter(kind::isInstance).map(kind::cast).toList();
  }

  public <T extends Action> Optional<T> first(Class<T> kind) {
    return actions.stream().filter(kind::isInstance).map(kind::cast).findFirst();
  }

  /** Returns the commit's provenance, which is empty if the writer gave none. */
  public CommitInfo info() {
    return first(CommitInfo.class).orElseGet(() -> new CommitInfo(Json.object()));
  }

  /** Returns the in-commit timestamp, or else the file's time, in epoch milliseconds. */
  public long timestamp() {
    return Objects.requireNonNullElse(info().inCommitTimestamp(), file.modificationTime());
  }

  /** Spark's MERGE may rewrite files and change no row, and then writes no change files. */
  public boolean isMergeOfNothing() {
    Map<String, String> metrics = info().operationMetrics();
    return "MERGE".equals(info().operation())
        && Stream.of("Inserted", "Updated", "Deleted")
            .allMatch(kind -> "0".equals(metrics.get("numTargetRows" + kind)));
  }

  /** Names the commit in an error. */
  @Override
  public String toString() {
    String engine = info().text("engineInfo");
    return "version "
        + version
        + " ("
        + Objects.requireNonNullElse(info().operation(), "unknown operation")
        + " at "
        + Instant.ofEpochMilli(timestamp())
        + (engine == null ? "" : " by " + engine)
        + ")";
  }
}
