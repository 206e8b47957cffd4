package dev.flinkdelta.source.internal.lookup;

import dev.flinkdelta.format.internal.process.ProcessConfiguration;
import dev.flinkdelta.rows.internal.index.HashIndex;
import dev.flinkdelta.rows.internal.index.RowKey;
import dev.flinkdelta.rows.internal.store.PagePool;
import dev.flinkdelta.rows.internal.store.RowList;
import dev.flinkdelta.source.internal.lookup.HeldVersion.Segment;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.roaringbitmap.RoaringBitmap;

/**
 * Makes each {@link HeldVersion} from the one before, and owns their temporary files. It changes
 * nothing that a lookup may be reading. One thread drives it.
 *
 * <p>The files that a version adds get an index of their own. Small indexes are merged, so a lookup
 * asks only a few, and a small commit never rewrites the index of a large table.
 */
final class VersionBuilder implements Closeable {
  /** An index is merged with the later ones unless it has this many times their rows. */
  private static final int MERGE_RATIO = 4;

  private final LookupKeys keys;
  private final int arity;
  private final Path directory;
  private final PagePool pool;
  private final DataFileScanner scanner;
  private final Set<HashIndex> open = new HashSet<>();
  private int nextId;

  VersionBuilder(LookupSpec spec) {
    this.keys = spec.rowKeys();
    this.arity = spec.scan().rowType().getFieldCount();
    this.directory = ProcessConfiguration.temporaryDirectory();
    this.pool = PagePool.of(spec.scan().options().config());
    this.scanner = new DataFileScanner(spec.scan());
  }

  /** Any thread may ask. */
  long storedBytes() {
    return pool.bytes();
  }

  /** Reads the files that are new, and the deletion vectors that have changed. */
  HeldVersion advance(HeldVersion before, TableFiles.Listing listing, KeyShare share)
      throws IOException {
    Map<String, HeldFile> known = new HashMap<>();
    if (share.equals(before.share())) {
      before.files().values().forEach(file -> known.put(file.entry().data().path(), file));
    }
    Map<Integer, HeldFile> files = new HashMap<>();
    List<TableFiles.Entry> unread = new ArrayList<>();
    for (TableFiles.Entry entry : listing.files()) {
      HeldFile file = known.get(entry.data().path());
      if (file != null && !Objects.equals(file.entry().vector(), entry.vector())) {
        file = file.after(entry, scanner.deletedRows(listing.version(), entry));
      }
      if (file == null) {
        unread.add(entry);
      } else {
        files.put(file.id(), file);
      }
    }
    List<Segment> segments = new ArrayList<>(before.segments());
    if (!unread.isEmpty()) {
      int from = nextId;
      HashIndex index =
          index(
              share.partOf(unread.stream().mapToLong(TableFiles.Entry::rows).sum()),
              entries -> {
                for (TableFiles.Entry entry : unread) {
                  HeldFile file = read(listing.version(), entry, share, entries);
                  files.put(file.id(), file);
                }
              });
      segments.add(new Segment(index, from, nextId));
    }
    HeldVersion next = new HeldVersion(listing.version(), share, files, segments);
    return with(next, segments.stream().filter(segment -> next.liveRows(segment) > 0).toList());
  }

  private HeldFile read(
      long version, TableFiles.Entry entry, KeyShare share, HashIndex.Entries entries)
      throws IOException {
    int id = nextId;
    nextId = Math.incrementExact(id);
    RoaringBitmap deleted = scanner.deletedRows(version, entry);
    RoaringBitmap positions = new RoaringBitmap();
    RowList stored = new RowList(pool, arity);
    RowKey key = new RowKey();
    int[] count = {0};
    scanner.allBut(
        version,
        entry.data(),
        deleted,
        (row, position) -> {
          if (keys.encode(row, key) && share.contains(key.hash)) {
            if (stored.size() == count[0]) {
              stored.add(scanner.binary(row));
            }
            entries.add(key, HeldFile.location(id, count[0]++));
            positions.add(position);
          }
          return true;
        });
    positions.runOptimize();
    positions.trim();
    return new HeldFile(id, entry, positions, count[0], stored, deleted, new RoaringBitmap());
  }

  /** Returns the same rows with fewer indexes and fewer dead entries, if that is due. */
  HeldVersion merge(HeldVersion held) throws IOException {
    List<Segment> segments = held.segments();
    int first = segments.size();
    long later = 0;
    long merged = 0;
    for (int i = segments.size() - 1; i >= 0; i--) {
      long live = held.liveRows(segments.get(i));
      if (live < later * MERGE_RATIO || live < segments.get(i).index().rows() / 2) {
        first = i;
        merged = later + live;
      }
      later += live;
    }
    if (first == segments.size()) {
      return held;
    }
    List<Segment> parts = segments.subList(first, segments.size());
    HashIndex index =
        index(
            merged,
            entries -> {
              for (Segment part : parts) {
                part.index().copyTo(entries, location -> held.fileOf(location) != null);
              }
            });
    List<Segment> fewer = new ArrayList<>(segments.subList(0, first));
    fewer.add(new Segment(index, parts.get(0).from(), nextId));
    return with(held, fewer);
  }

  /**
   * Stores more rows of one file, and returns whether it did. A compaction's files find the store
   * full of those that they replace, and get their room only afterwards.
   */
  boolean storeMore(HeldVersion held) throws IOException {
    for (HeldFile file : held.files().values()) {
      if (!file.isStored() && file.stored().mayGrow()) {
        int before = file.stored().size();
        scanner.only(
            held.version(),
            file.entry().data(),
            file.positions().selectRange(file.positions().select(before), 1L << 31),
            (row, position) -> file.stored().add(scanner.binary(row)));
        return file.stored().size() > before;
      }
    }
    return false;
  }

  /** Frees all that only the earlier version needed. No lookup may be using that one. */
  void free(HeldVersion earlier, HeldVersion current) throws IOException {
    for (HeldFile file : earlier.files().values()) {
      if (!current.files().containsKey(file.id())) {
        file.stored().clear();
      }
    }
    for (HashIndex index : List.copyOf(open)) {
      if (current.segments().stream().map(Segment::index).noneMatch(index::equals)) {
        open.remove(index);
        index.close();
      }
    }
  }

  private HashIndex index(long expectedRows, HashIndex.Content content) throws IOException {
    HashIndex index = HashIndex.build(directory, expectedRows, content);
    open.add(index);
    return index;
  }

  private static HeldVersion with(HeldVersion held, List<Segment> segments) {
    return new HeldVersion(held.version(), held.share(), held.files(), segments);
  }

  @Override
  public void close() throws IOException {
    try (scanner;
        pool) {
      for (HashIndex index : open) {
        index.close();
      }
    }
  }
}
