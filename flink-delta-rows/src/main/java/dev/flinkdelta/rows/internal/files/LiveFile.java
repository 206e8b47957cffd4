package dev.flinkdelta.rows.internal.files;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.dv.DeletionVectors;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.ReadableFile;
import dev.flinkdelta.format.internal.decode.ParquetFile;
import java.io.IOException;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** A data file through the versions in which it only loses rows. */
public final class LiveFile {
  private final String path;
  private final long since;
  private final boolean fresh;
  private final @Nullable KeyRange range;
  private AddFile add;
  private @Nullable DeletionVector cachedVector;
  private RoaringBitmap cached = new RoaringBitmap();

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

  public String path() {
    return path;
  }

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

  /** Returns the deleted positions, which the caller must not change. */
  public RoaringBitmap deleted(TableRef table) {
    if (!Objects.equals(cachedVector, add.deletionVector())) {
      remember(add.deletionVector(), DeletionVectors.read(table, add.deletionVector()));
    }
    return cached;
  }

  /** Returns the rows in the file, deleted ones too. */
  public long rowCount(TableRef table) throws IOException {
    OptionalLong known = add.numRecords();
    if (known.isPresent()) {
      return known.getAsLong();
    }
    try (ReadableFile file = table.storage().open(table.root().resolve(add.path()))) {
      return new ParquetFile(file, bytes -> {}).rowCount();
    }
  }

  /** Saves reading back a vector that is about to be committed. */
  void remember(@Nullable DeletionVector vector, RoaringBitmap positions) {
    cachedVector = vector;
    cached = positions;
  }

  void update(AddFile newer) {
    add = newer;
  }
}
