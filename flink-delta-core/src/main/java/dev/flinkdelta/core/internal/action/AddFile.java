package dev.flinkdelta.core.internal.action;

import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A data file that is part of the table, less the rows of its deletion vector. */
public record AddFile(
    String path,
    Map<String, @Nullable String> partitionValues,
    long size,
    long modificationTime,
    boolean dataChange,
    @Nullable String stats,
    Map<String, String> tags,
    @Nullable DeletionVector deletionVector,
    @Nullable Long baseRowId,
    @Nullable Long defaultRowCommitVersion,
    @Nullable String clusteringProvider)
    implements FileAction {

  /** Describes a newly written file. */
  public static AddFile of(
      String path,
      Map<String, @Nullable String> partitionValues,
      long size,
      long modificationTime,
      @Nullable String stats) {
    return new AddFile(
        path,
        partitionValues,
        size,
        modificationTime,
        true,
        stats,
        Map.of(),
        null,
        null,
        null,
        null);
  }

  /** Returns the rows in the file, deleted ones too, if the statistics tell. */
  public OptionalLong numRecords() {
    return StatsText.numRecords(stats);
  }

  public long deletedRecords() {
    return deletionVector == null ? 0 : deletionVector.cardinality();
  }

  public AddFile withDataChange(boolean change) {
    return new AddFile(
        path,
        partitionValues,
        size,
        modificationTime,
        change,
        stats,
        tags,
        deletionVector,
        baseRowId,
        defaultRowCommitVersion,
        clusteringProvider);
  }

  public AddFile withStats(@Nullable String newStats) {
    return new AddFile(
        path,
        partitionValues,
        size,
        modificationTime,
        dataChange,
        newStats,
        tags,
        deletionVector,
        baseRowId,
        defaultRowCommitVersion,
        clusteringProvider);
  }

  public AddFile withPartitionValues(Map<String, @Nullable String> values) {
    return new AddFile(
        path,
        values,
        size,
        modificationTime,
        dataChange,
        stats,
        tags,
        deletionVector,
        baseRowId,
        defaultRowCommitVersion,
        clusteringProvider);
  }

  public AddFile withTags(Map<String, String> newTags) {
    return new AddFile(
        path,
        partitionValues,
        size,
        modificationTime,
        dataChange,
        stats,
        newTags,
        deletionVector,
        baseRowId,
        defaultRowCommitVersion,
        clusteringProvider);
  }

  public AddFile withMoreTags(Map<String, String> more) {
    Map<String, String> all = new HashMap<>(tags);
    all.putAll(more);
    return withTags(all);
  }

  public AddFile withClusteringProvider(String provider) {
    return new AddFile(
        path,
        partitionValues,
        size,
        modificationTime,
        dataChange,
        stats,
        tags,
        deletionVector,
        baseRowId,
        defaultRowCommitVersion,
        provider);
  }

  public AddFile withRowIds(long firstRowId, long commitVersion) {
    return withIds(firstRowId, commitVersion);
  }

  public AddFile withoutRowIds() {
    return withIds(null, null);
  }

  private AddFile withIds(@Nullable Long firstRowId, @Nullable Long commitVersion) {
    return new AddFile(
        path,
        partitionValues,
        size,
        modificationTime,
        dataChange,
        stats,
        tags,
        deletionVector,
        firstRowId,
        commitVersion,
        clusteringProvider);
  }

  /**
   * Replaces the deletion vector, and marks the bounds as wide.
   *
   * @param numRecords the rows in the file, which the protocol requires beside a vector
   */
  public AddFile withDeletionVector(DeletionVector vector, long numRecords) {
    return new AddFile(
        path,
        partitionValues,
        size,
        modificationTime,
        dataChange,
        StatsText.widen(stats, numRecords),
        tags,
        vector,
        baseRowId,
        defaultRowCommitVersion,
        clusteringProvider);
  }

  /** Returns the action that takes this file out of the table. */
  public RemoveFile remove(long timestamp, boolean change) {
    return new RemoveFile(
        path,
        partitionValues,
        size,
        timestamp,
        change,
        stats,
        tags,
        deletionVector,
        baseRowId,
        defaultRowCommitVersion);
  }
}
