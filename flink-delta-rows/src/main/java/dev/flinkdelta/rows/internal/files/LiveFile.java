package dev.flinkdelta.rows.internal.files;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.action.FileKey;
import dev.flinkdelta.core.internal.dv.DeletionVectors;
import dev.flinkdelta.core.internal.dv.VectorFetch;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.format.internal.decode.ParquetFile;
import dev.flinkdelta.format.internal.write.ScratchFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A data file, followed through the versions in which it only loses rows. If it may have regained
 * rows, as through RESTORE, {@link LiveFiles} makes a new object for it.
 */
public final class LiveFile {
  private static final RoaringBitmap NONE = new RoaringBitmap();

  private final String path;
  private final long since;
  private final boolean fresh;
  private final @Nullable KeyRange range;
  private AddFile add;
  private @Nullable SpilledStats spilled;
  private @Nullable LoadedVector current;
  private @Nullable LoadedVector proposed;

  // Since we began to follow the file.
  private long vectorsWritten;
  private long vectorBytesWritten;
  private long rowsDeleted;

  /** Where the file's statistics are kept in a temporary file. */
  record SpilledStats(FileChannel file, long offset, int length) {}

  private record LoadedVector(DeletionVector descriptor, RoaringBitmap positions) {}

  /**
   * Describes a file.
   *
   * @param path canonical
   * @param since the version after which it gained no rows
   * @param fresh whether it was certainly new to the table in that version
   */
  public LiveFile(String path, AddFile add, long since, boolean fresh) {
    this.path = path;
    this.add = add;
    this.since = since;
    this.fresh = fresh;
    this.range = KeyRange.of(add);
  }

  /**
   * Describes a file that no {@link LiveFiles} follows, such as one that is yet to be committed.
   */
  public static LiveFile of(TableRef table, AddFile file) {
    return new LiveFile(
        FileKey.canonicalPath(table.root(), file.path()), file, Long.MAX_VALUE, true);
  }

  public String path() {
    return path;
  }

  /** Returns the file's action, which may have no statistics but the number of rows. */
  public AddFile add() {
    return add;
  }

  public @Nullable KeyRange range() {
    return range;
  }

  public long since() {
    return since;
  }

  public boolean isFresh() {
    return fresh;
  }

  /**
   * Returns the bytes of deletion vectors that a rewrite of the file would save, at the pace of
   * deletes so far. It is never more than the vectors that we saw being written.
   *
   * <p>A new file's vector grows by two bytes for each deleted row, and the saving ends when it is
   * as large as this one. Since no vector grows beyond a bit for each row, a fast pace saves
   * little.
   */
  public long avoidableVectorBytes() {
    DeletionVector vector = add.deletionVector();
    if (vector == null) {
      return 0;
    }
    double commitsToGrowBack =
        vector.sizeInBytes() * (double) vectorsWritten / (2 * Math.max(1, rowsDeleted));
    return Math.min(vectorBytesWritten, (long) (commitsToGrowBack * vector.sizeInBytes() / 2));
  }

  /** Returns the deleted positions, which the caller must not change. */
  public RoaringBitmap deleted(TableRef table) {
    DeletionVector vector = add.deletionVector();
    if (vector == null) {
      return NONE;
    } else if (current == null || !current.descriptor().equals(vector)) {
      current =
          proposed != null && proposed.descriptor().equals(vector)
              ? proposed
              : new LoadedVector(vector, DeletionVectors.read(table, vector));
    }
    return current.positions();
  }

  /** Loads side by side the deletion vectors that {@link #deleted} would load one by one. */
  public static void loadDeleted(TableRef table, Collection<LiveFile> files) {
    Map<DeletionVector, List<LiveFile>> wanted = new LinkedHashMap<>();
    for (LiveFile file : files) {
      DeletionVector vector = file.unloadedVector();
      if (vector != null) {
        wanted.computeIfAbsent(vector, absent -> new ArrayList<>()).add(file);
      }
    }
    VectorFetch.readAll(
        table,
        wanted.keySet(),
        (vector, positions) ->
            wanted
                .getOrDefault(vector, List.of())
                .forEach(file -> file.current = new LoadedVector(vector, positions)));
  }

  private @Nullable DeletionVector unloadedVector() {
    DeletionVector vector = add.deletionVector();
    boolean loaded =
        Stream.of(current, proposed)
            .anyMatch(known -> known != null && known.descriptor().equals(vector));
    return loaded ? null : vector;
  }

  /** Returns the positions that are not deleted. */
  public RoaringBitmap liveRows(TableRef table) throws IOException {
    return RoaringBitmap.flip(deleted(table), 0, rowCount(table));
  }

  /** Returns the rows in the file, deleted ones too. */
  public long rowCount(TableRef table) throws IOException {
    OptionalLong known = add.numRecords();
    if (known.isPresent()) {
      return known.getAsLong();
    }
    try (ParquetFile file =
        ParquetFile.open(
            table.storage(), table.root().resolve(add.path()), add.size(), bytes -> {})) {
      return file.rowCount();
    }
  }

  /**
   * Remembers the positions of a vector that is about to be committed, so that they need not be
   * read back from the store.
   */
  void propose(DeletionVector vector, RoaringBitmap positions) {
    proposed = new LoadedVector(vector, positions);
  }

  /** Returns the action with all its statistics, for a commit that adds the file again. */
  AddFile complete() throws IOException {
    if (spilled == null) {
      return add;
    }
    byte[] stats = new byte[spilled.length()];
    ScratchFiles.read(spilled.file(), spilled.offset(), ByteBuffer.wrap(stats));
    return add.withStats(new String(stats, StandardCharsets.UTF_8));
  }

  void update(AddFile newer, @Nullable SpilledStats stats) {
    DeletionVector vector = newer.deletionVector();
    if (vector != null && !vector.equals(add.deletionVector())) {
      vectorsWritten++;
      vectorBytesWritten += vector.sizeInBytes();
      rowsDeleted += newer.deletedRecords() - add.deletedRecords();
    }
    add = newer;
    spilled = stats;
  }
}
