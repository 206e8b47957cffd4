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
}
