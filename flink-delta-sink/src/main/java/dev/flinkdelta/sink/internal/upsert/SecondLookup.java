package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.index.KeyIndex;
import dev.flinkdelta.rows.internal.index.RowKey;
import dev.flinkdelta.rows.internal.index.TableKeys;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Looks up the keys of batches in files that their writers did not see. No two share a key. */
final class SecondLookup implements Closeable {
  /** The high half of a location: a batch's new file, or its deletes if there is no file. */
  private record Origin(AppliedBatch batch, @Nullable LiveFile file) {}

  private final TableRef table;
  private final TableKeys keys;
  private final RowDelta delta;
  private final KeyIndex changes;
  private final List<Origin> origins = new ArrayList<>();

  SecondLookup(TableRef table, TableKeys keys, RowDelta delta, Path directory) throws IOException {
    this.table = table;
    this.keys = keys;
    this.delta = delta;
    this.changes = new KeyIndex(directory, keys.encoder(), location -> true);
  }

  /** Loads each key's last change: its live new row if it has one, else its last delete. */
  void load(AppliedBatch applied) throws IOException {
    if (!applied.batch().fingerprint().equals(keys.orderedFingerprint())) {
      throw UpsertKey.columnChanged(table);
    }
    long deletes = origin(applied, null);
    RowKey deleted = new RowKey();
    applied
        .batch()
        .deletedKeys()
        .read(
            table,
            in -> {
              while (in.readBoolean()) {
                deleted.readFrom(in);
                changes.put(deleted, deletes);
              }
            });
    for (LiveFile file : applied.files()) {
      long start = origin(applied, file);
      keys.scan(
          file.add(),
          delta.deletedHere(file),
          changes,
          (key, position) -> changes.put(key, start + position));
    }
  }

  /** Settles each of the file's live rows against the change to its key, if there is one. */
  void search(LiveFile file) throws IOException {
    Map<AppliedBatch, RoaringBitmap> replaced = new LinkedHashMap<>();
    keys.scan(
        file.add(),
        delta.deletedInAll(file),
        changes,
        (key, position) -> {
          long change = changes.first(key);
          if (change == KeyIndex.NONE) {
            return;
          }
          long location = changes.location(change);
          Origin origin = origins.get((int) (location >>> 32));
          LiveFile newFile = origin.file();
          if (changes.compareOrder(change, key) >= 0) {
            replaced.computeIfAbsent(origin.batch(), absent -> new RoaringBitmap()).add(position);
          } else if (newFile != null) {
            origin.batch().withdraw(newFile, (int) location);
          }
        });
    replaced.forEach((batch, positions) -> batch.alsoDelete(file, positions));
  }

  private long origin(AppliedBatch batch, @Nullable LiveFile file) {
    origins.add(new Origin(batch, file));
    return (long) (origins.size() - 1) << 32;
  }

  @Override
  public void close() throws IOException {
    changes.close();
  }
}
