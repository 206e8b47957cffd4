package dev.flinkdelta.core.internal.action;

import java.util.Map;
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
