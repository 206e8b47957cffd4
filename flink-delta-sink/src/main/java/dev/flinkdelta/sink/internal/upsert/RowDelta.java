package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.FileKey;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.files.LiveFiles;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** What one commit attempt does to the table so far: the files it adds and the rows it deletes. */
final class RowDelta {
  private final TableRef table;
  private final LiveFiles live;
  private final Map<String, LiveFile> added = new LinkedHashMap<>();
  private final Map<LiveFile, RoaringBitmap> deleted = new LinkedHashMap<>();

  RowDelta(TableRef table, LiveFiles live) {
    this.table = table;
    this.live = live;
  }

  /** Describes a file that no commit has added yet. */
  static LiveFile unlanded(TableRef table, AddFile file) {
    return new LiveFile(
        FileKey.canonicalPath(table.root(), file.path()), file, Long.MAX_VALUE, true);
  }

  LiveFile add(AddFile file) {
    LiveFile fresh = unlanded(table, file);
    added.put(fresh.path(), fresh);
    return fresh;
  }

  Collection<LiveFile> added() {
    return added.values();
  }

  @Nullable LiveFile find(String path) {
    LiveFile file = added.get(path);
    return file != null ? file : live.get(path);
  }

  /** Deletes rows, and returns those that were live. */
  RoaringBitmap delete(LiveFile file, RoaringBitmap positions) {
    RoaringBitmap fresh = RoaringBitmap.andNot(positions, file.deleted(table));
    fresh.andNot(deletedHere(file));
    if (!fresh.isEmpty()) {
      deleted.computeIfAbsent(file, absent -> new RoaringBitmap()).or(fresh);
    }
    return fresh;
  }

  /** Deletes one row of a new file. */
  void withdraw(LiveFile file, int position) {
    deleted.computeIfAbsent(file, absent -> new RoaringBitmap()).add(position);
  }

  RoaringBitmap deletedHere(LiveFile file) {
    RoaringBitmap positions = deleted.get(file);
    return positions == null ? new RoaringBitmap() : positions;
  }

  /** Returns the file's whole deletion vector after this commit. */
  RoaringBitmap deletedInAll(LiveFile file) {
    return RoaringBitmap.or(file.deleted(table), deletedHere(file));
  }

  /** Returns the rows that were in the table before this commit and are not afterwards. */
  Map<LiveFile, RoaringBitmap> removed() {
    Map<LiveFile, RoaringBitmap> removed = new LinkedHashMap<>(deleted);
    added.values().forEach(removed::remove);
    return removed;
  }

  /** Returns new files, each with its rows that are deleted from the start. */
  Map<LiveFile, RoaringBitmap> withDeletions(Collection<LiveFile> files) {
    Map<LiveFile, RoaringBitmap> result = new LinkedHashMap<>();
    files.forEach(file -> result.put(file, deletedHere(file)));
    return result;
  }
}
