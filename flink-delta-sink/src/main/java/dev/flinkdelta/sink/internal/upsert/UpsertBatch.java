package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.rows.internal.files.SideData;
import dev.flinkdelta.rows.internal.index.RowKey;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * One writer's changes of one checkpoint.
 *
 * @param key by the names in data files
 * @param fingerprint names the encoding of {@code deletedKeys}
 * @param files the new rows; they are also the list of the keys that were written
 * @param deleted by canonical path, the rows that were replaced or deleted, in {@code files} too
 * @param deletedKeys a {@code true} and a {@link RowKey} for each delete, then {@code false}
 * @param changeFeed null if the writer wrote none
 * @param merged null if the rows replace those of their keys, whatever these hold, or if no other
 *     batch can have changed them
 */
record UpsertBatch(
    UpsertKey key,
    String fingerprint,
    LookupCoverage coverage,
    List<AddFile> files,
    Map<String, RoaringBitmap> deleted,
    SideData deletedKeys,
    @Nullable ChangeFeed changeFeed,
    @Nullable MergeLog merged) {

  /** Change data files, which are right only if the commit has the schema they were written for. */
  record ChangeFeed(String schemaId, List<ChangeFile> files) {}
}
