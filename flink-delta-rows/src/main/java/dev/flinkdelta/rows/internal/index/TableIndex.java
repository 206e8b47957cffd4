package dev.flinkdelta.rows.internal.index;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.OpenAhead;
import dev.flinkdelta.format.internal.read.DataFileReader;
import dev.flinkdelta.rows.internal.files.KeyRange;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.files.LiveFiles;
import dev.flinkdelta.rows.internal.files.NewPositions;
import dev.flinkdelta.rows.internal.files.RowMove;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;
import org.roaringbitmap.RoaringBitmap;

/**
 * Where the rows with one writer's keys are: in the table, and in the writer's files that have not
 * landed.
 *
 * <p>It misses no live row of the version it has reached. It may still list rows that someone else
 * deleted; deleting those again does no harm.
 */
public final class TableIndex implements Closeable {
  private interface Target {
    void accept(RowKey key, long location) throws IOException;
  }

  private final TableRef table;
  private final Path directory;
  private final LiveFiles files;
  private TableKeys tableKeys;
  private final OwnedKeys owned;
  private final RowLocations locations = new RowLocations();
  private final MovedLocations moved = new MovedLocations();
  private final LayeredIndex keys;
  private final Set<String> pending = new HashSet<>();

  public TableIndex(DeltaLog log, TableKeys tableKeys, OwnedKeys owned, Path directory)
      throws IOException {
    this.table = log.table();
    this.files = new LiveFiles(log, file -> owned.expected().mayOverlap(KeyRange.of(file)));
    this.tableKeys = tableKeys;
    this.owned = owned;
    this.directory = directory;
    this.keys =
        new LayeredIndex(
            directory,
            tableKeys.encoder(),
            location -> locations.exists(moved.current(location)),
            LayeredIndex.LARGE_BYTES);
  }

  /** Reads later files under another schema, in which keys have the same fingerprint. */
  public void readWith(TableKeys sameKeys) {
    tableKeys = sameKeys;
  }

  public LayeredIndex keys() {
    return keys;
  }

  public RowLocations locations() {
    return locations;
  }

  public Set<String> pending() {
    return Set.copyOf(pending);
  }

  /** Follows the compactions since the last call, and reads the keys of other new files. */
  public void advanceTo(Snapshot snapshot) throws IOException {
    Set<LiveFile> added = new LinkedHashSet<>();
    files.advanceTo(
        snapshot,
        new LiveFiles.Listener() {
          @Override
          public void added(LiveFile file) {
            RowLocations.Placed own = locations.find(file.path());
            if (pending.remove(file.path()) && own != null) {
              locations.place(file, own.start(), own.rows());
            } else {
              added.add(file);
            }
          }

          @Override
          public void moved(List<RowMove> moves) {
            if (follow(moves)) {
              added.remove(moves.get(0).to());
            }
          }

          @Override
          public void removed(LiveFile file) {
            locations.forget(file.path());
          }
        });
    moved.updateSome(keys);
    List<LiveFile> unread =
        added.stream().filter(file -> file.equals(files.get(file.path()))).toList();
    long expected = unread.stream().mapToLong(file -> expectedKeys(file.add())).sum();
    KeyIndex empty = keys.ifEmpty();
    if (empty == null || expected < KeyLoader.KEYS_PER_BUCKET) {
      keys.reserve(expected);
      read(unread, keys::touch, keys::add);
      return;
    }
    try (KeyLoader loader = new KeyLoader(directory, empty, expected)) {
      read(unread, hash -> {}, loader::add);
      loader.finish();
    }
  }

  /** Takes in a new file without reading it, if the index has the files that it was copied from. */
  private boolean follow(List<RowMove> moves) {
    if (moves.stream().anyMatch(move -> locations.find(move.from().path()) == null)) {
      return false;
    }
    Optional<Map<RowMove, RoaringBitmap>> skipped = RowMove.readSkipped(table, moves);
    if (skipped.isEmpty()) {
      return false;
    }
    long target = locations.place(moves.get(0).to());
    skipped
        .get()
        .forEach(
            (move, rows) ->
                moved.add(
                    Objects.requireNonNull(locations.find(move.from().path())),
                    target,
                    new NewPositions(move.firstRow(), rows)));
    try {
      moved.limitMemory(keys);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return true;
  }

  private void read(List<LiveFile> unread, LongConsumer readAhead, Target target)
      throws IOException {
    try (OpenAhead<DataFileReader> opened = tableKeys.open(unread)) {
      for (LiveFile file : unread) {
        long start = locations.place(file);
        tableKeys.scan(
            opened.next(),
            owned::expects,
            readAhead,
            (key, position) -> target.accept(key, start + position));
      }
    }
  }

  private long expectedKeys(AddFile file) {
    long rows = Math.max(0, file.numRecords().orElse(0) - file.deletedRecords());
    return owned.expected().equals(KeyRange.of(file)) ? rows : rows / owned.writers();
  }

  /** Takes in a file that this writer has finished, whose keys are in the index already. */
  public void addOwn(LiveFile file, long start, long rows) {
    locations.place(file, start, rows);
    pending.add(file.path());
  }

  /** Drops an own file that will not be committed. */
  public void dropOwn(LiveFile file) {
    locations.forget(file.path());
    pending.remove(file.path());
  }

  /** Deletes the rows of a key, unless one is newer. The caller then puts or removes the key. */
  public boolean supersede(RowKey key) {
    KeyIndex rows = keys.holderOf(key);
    long first = rows.first(key);
    for (long entry = first; entry != KeyIndex.NONE; entry = rows.next(entry)) {
      if (rows.compareOrder(entry, key) > 0 && isLive(locationOf(rows, entry))) {
        return false;
      }
    }
    for (long entry = first; entry != KeyIndex.NONE; entry = rows.next(entry)) {
      locations.delete(locationOf(rows, entry));
    }
    return true;
  }

  /** Deletes the rows of a key, whatever their order. The caller then puts or removes the key. */
  public void deleteRows(RowKey key) {
    KeyIndex rows = keys.holderOf(key);
    for (long entry = rows.first(key); entry != KeyIndex.NONE; entry = rows.next(entry)) {
      locations.delete(locationOf(rows, entry));
    }
  }

  /** Returns the locations of a key's live rows, newest file last. */
  public long[] liveRows(RowKey key) {
    long[] live = {};
    KeyIndex rows = keys.holderOf(key);
    for (long entry = rows.first(key); entry != KeyIndex.NONE; entry = rows.next(entry)) {
      long location = locationOf(rows, entry);
      if (isLive(location)) {
        live = Arrays.copyOf(live, live.length + 1);
        live[live.length - 1] = location;
      }
    }
    if (live.length > 1) {
      Arrays.sort(live);
    }
    return live;
  }

  /** Tells whether this writer wrote a row that has not landed. */
  public boolean isUnlanded(long location) {
    RowLocations.Placed placed = locations.find(location);
    return placed == null ? locations.isOpen(location) : pending.contains(placed.file().path());
  }

  private long locationOf(KeyIndex rows, long entry) {
    return moved.current(rows.location(entry));
  }

  private boolean isLive(long location) {
    RowLocations.Placed placed = locations.find(location);
    return placed == null
        ? locations.exists(location)
        : !placed.file().deleted(table).contains((int) (location - placed.start()));
  }

  @Override
  public void close() throws IOException {
    keys.close();
  }
}
