package dev.flinkdelta.core.internal.action;

import dev.flinkdelta.core.internal.json.Json;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A tombstone. Old writers left out the size (-1 here) and the partition values. */
public record RemoveFile(
    String path,
    Map<String, @Nullable String> partitionValues,
    long size,
    long deletionTimestamp,
    boolean dataChange,
    @Nullable String stats,
    Map<String, String> tags,
    @Nullable DeletionVector deletionVector,
    @Nullable Long baseRowId,
    @Nullable Long defaultRowCommitVersion)
    implements FileAction {

  /** Tells whether the size and the partition values are known. */
  public boolean extendedFileMetadata() {
    return size >= 0;
  }

  /** Returns this tombstone with only the number of rows left of its statistics. */
  public RemoveFile withoutBounds() {
    OptionalLong rows = StatsText.numRecords(stats);
    String count =
        rows.isEmpty()
            ? null
            : Json.write(Json.object().put(StatsText.NUM_RECORDS, rows.getAsLong()));
    return with(count, tags);
  }

  public RemoveFile withTag(String key, String value) {
    Map<String, String> all = new HashMap<>(tags);
    all.put(key, value);
    return with(stats, all);
  }

  private RemoveFile with(@Nullable String newStats, Map<String, String> newTags) {
    return new RemoveFile(
        path,
        partitionValues,
        size,
        deletionTimestamp,
        dataChange,
        newStats,
        newTags,
        deletionVector,
        baseRowId,
        defaultRowCommitVersion);
  }

  /** Describes the file as it was in the table, but for its age and its clustering. */
  public AddFile undo() {
    return new AddFile(
        path,
        partitionValues,
        size,
        0,
        dataChange,
        stats,
        tags,
        deletionVector,
        baseRowId,
        defaultRowCommitVersion,
        null);
  }
}
