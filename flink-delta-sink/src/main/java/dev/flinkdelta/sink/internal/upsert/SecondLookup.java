package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.OpenAhead;
import dev.flinkdelta.format.internal.process.ProcessConfiguration;
import dev.flinkdelta.format.internal.read.DataFileReader;
import dev.flinkdelta.rows.internal.commit.RowDelta;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.index.KeyIndex;
import dev.flinkdelta.rows.internal.index.RowKey;
import dev.flinkdelta.rows.internal.index.TableKeys;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Looks up the keys of batches in files that their writers did not see. No two batches share a key.
 *
 * <p>Each file is read once for all attempts of a commit, so an attempt pays only for the files
 * that are new since the last. That is right because a {@link LiveFile} only loses rows, and
 * matches in rows that it has lost are passed over.
 */
final class SecondLookup implements Closeable {
  /**
   * Where a change comes from: a new file of a batch, or the batch's deletes if the file is null. A
   * location in the index holds the origin's number in its high 32 bits, and a position in the low.
   */
  private record Origin(AppliedBatch batch, @Nullable LiveFile file) {}

  /**
   * The rows of a file that have the key of a change.
   *
   * @param older the rows that each batch replaces
   * @param newer in pairs, the position of a row and the location of the new row that it outranks
   */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared, and may be large.
  private record Matches(Map<AppliedBatch, RoaringBitmap> older, long[] newer) {}

  private final TableRef table;
  private final TableKeys keys;
  private final KeyIndex changes;
  private final List<Origin> origins = new ArrayList<>();
  private final Set<AppliedBatch> loaded = new HashSet<>();
  private final Map<LiveFile, Matches> searched = new HashMap<>();

  SecondLookup(TableRef table, TableKeys keys) throws IOException {
    this.table = table;
    this.keys = keys;
    this.changes =
        new KeyIndex(ProcessConfiguration.temporaryDirectory(), keys.encoder(), location -> true);
  }

  int filesSearched() {
    return searched.size();
  }

  /** Loads each key's last change: its live new row if it has one, else its last delete. */
  void load(AppliedBatch applied) throws IOException {
    if (loaded.contains(applied)) {
      return;
    } else if (!applied.batch().fingerprint().equals(keys.orderedFingerprint())) {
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
          applied.batch().deleted().getOrDefault(file.path(), new RoaringBitmap()),
          changes,
          (key, position) -> changes.put(key, start + position));
    }
    loaded.add(applied);
  }

  /** Searches the files that no earlier attempt has. */
  void search(List<LiveFile> files) throws IOException {
    List<LiveFile> fresh = files.stream().filter(file -> !searched.containsKey(file)).toList();
    try (OpenAhead<DataFileReader> opened = keys.open(fresh)) {
      for (LiveFile file : fresh) {
        searched.put(file, matchesIn(opened.next()));
      }
    }
  }

  /**
   * Compares each of a searched file's live rows with the change to its key, if there is one. The
   * row is deleted unless it is newer, in which case the change's new row is withdrawn.
   */
  void settle(LiveFile file, RowDelta delta) {
    Matches matches = Objects.requireNonNull(searched.get(file));
    long[] newer = matches.newer();
    RoaringBitmap deleted = newer.length == 0 ? new RoaringBitmap() : delta.deletedInAll(file);
    for (int i = 0; i < newer.length; i += 2) {
      Origin origin = originOf(newer[i + 1]);
      if (origin.file() != null && !deleted.contains((int) newer[i])) {
        origin.batch().withdraw(delta, origin.file(), (int) newer[i + 1]);
      }
    }
    matches.older().forEach((batch, positions) -> batch.alsoDelete(delta, file, positions));
  }

  private Matches matchesIn(DataFileReader file) throws IOException {
    Map<AppliedBatch, RoaringBitmap> older = new LinkedHashMap<>();
    LongStream.Builder newer = LongStream.builder();
    keys.scan(
        file,
        hash -> true,
        changes::touch,
        (key, position) -> {
          long change = changes.first(key);
          if (change == KeyIndex.NONE) {
            return;
          }
          long location = changes.location(change);
          if (changes.compareOrder(change, key) >= 0) {
            older
                .computeIfAbsent(originOf(location).batch(), absent -> new RoaringBitmap())
                .add(position);
          } else {
            newer.add(position).add(location);
          }
        });
    return new Matches(older, newer.build().toArray());
  }

  private Origin originOf(long location) {
    return origins.get((int) (location >>> 32));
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
