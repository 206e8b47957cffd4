package dev.flinkdelta.sink.internal.upsert;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.format.internal.write.TableFileWriter;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.rows.internal.commit.RowDelta;
import dev.flinkdelta.rows.internal.files.FileRows;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.index.TableKeys;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import java.io.Closeable;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Keeps one merged batch right while other commits land before it.
 *
 * <p>The batch's result for a key is right as long as the key's live rows are those that it was
 * merged from, its basis. Where they differ, the key's changes are merged again into the live rows.
 * If that gives another row, the old result is withdrawn, and the new one goes into a new file. A
 * later batch that built on the withdrawn row then finds its own basis gone.
 *
 * <p>Each attempt goes on from the last, so it pays only for the keys that have changed since.
 */
final class Remerge implements Closeable {
  private final TableRef table;
  private final Metadata metadata;
  private final WriteOptions options;
  private final Rejections rejections;
  private final UpsertBatch batch;
  private final MergeLog log;
  private final UpsertKey key;
  private final ZoneId zone;

  /** The batch's files, and those written here, by path. */
  private final Map<String, LiveFile> own = new LinkedHashMap<>();

  /** The rows that the commit deletes, in its own files too. */
  private final RowSet deleted;

  private final Map<LiveFile, RoaringBitmap> searched = new HashMap<>();

  private RowSet basis;
  private boolean rewritten;
  private @Nullable Tools tools;

  /** What is needed only once another commit may have touched the keys. */
  private record Tools(KeyMerge merge, TableKeys keys, FileRows rows, MergedKeys index) {}

  Remerge(
      TableRef table,
      Metadata metadata,
      AppliedBatch applied,
      WriteOptions options,
      ZoneId zone,
      Rejections rejections) {
    this.table = table;
    this.metadata = metadata;
    this.options = options;
    this.zone = zone;
    this.rejections = rejections;
    this.batch = applied.batch();
    this.log = requireNonNull(batch.merged());
    this.key = batch.key().logical(table, metadata);
    applied.files().forEach(file -> own.put(file.path(), file));
    this.deleted = RowSet.of(batch.deleted());
    this.basis = RowSet.of(batch.deleted());
    log.kept().forEach(basis::addAll);
    basis.byPath().keySet().removeAll(own.keySet());
  }

  Map<String, RoaringBitmap> deleted() {
    return deleted.byPath();
  }

  /** Returns the files written here that still have a row. */
  List<LiveFile> newFiles() {
    return own.values().stream()
        .skip(batch.files().size())
        .filter(
            file ->
                deleted.in(file.path()).getLongCardinality()
                    < file.add().numRecords().orElseThrow())
        .toList();
  }

  int filesSearched() {
    return searched.size();
  }

  /** Tells whether any of the writer's results has been withdrawn or added to. */
  boolean hasRewritten() {
    return rewritten;
  }

  /** Deletes the copies of the rows that the writer or an earlier attempt deleted. */
  void followDeletes(FollowedMoves moves) {
    Map.copyOf(deleted.byPath())
        .forEach(
            (path, positions) -> {
              FollowedMoves.Rows now = moves.follow(path, positions);
              deleted.addAll(now.path(), now.positions());
            });
  }

  /**
   * Catches up with the table as an attempt finds it, before the batch is applied.
   *
   * @param unseen the files that the writer did not search
   */
  void catchUp(List<LiveFile> unseen, Function<String, @Nullable LiveFile> byPath, RowDelta delta)
      throws IOException {
    RowSet live = RowSet.of(basis.byPath());
    for (LiveFile file : unseen) {
      live.addAll(file.path(), search(file));
    }
    live.byPath()
        .forEach(
            (path, positions) -> {
              LiveFile file = byPath.apply(path);
              if (file == null) {
                positions.clear();
              } else {
                positions.andNot(file.deleted(table));
                positions.andNot(delta.deletedHere(file));
              }
            });
    RoaringBitmap stale = new RoaringBitmap();
    for (Map.Entry<String, RoaringBitmap> file : live.xor(basis).byPath().entrySet()) {
      for (int position : file.getValue()) {
        stale.add(tools().index().keyOf(file.getKey(), position));
      }
    }
    if (!stale.isEmpty()) {
      mergeAgain(stale, live, path -> requireNonNull(own.getOrDefault(path, byPath.apply(path))));
    }
    basis = live;
  }

  private RoaringBitmap search(LiveFile file) throws IOException {
    RoaringBitmap matches = searched.get(file);
    if (matches == null) {
      matches = index(tools(), file, file.deleted(table));
      searched.put(file, matches);
    }
    return matches;
  }

  private static RoaringBitmap index(Tools tools, LiveFile file, RoaringBitmap dead)
      throws IOException {
    RoaringBitmap matches = new RoaringBitmap();
    tools
        .keys()
        .scan(
            tools.keys().open(file.add(), dead),
            hash -> true,
            tools.index()::touch,
            (found, position) -> {
              if (tools.index().addRow(found, file.path(), position)) {
                matches.add(position);
              }
            });
    return matches;
  }

  private Tools tools() throws IOException {
    if (tools == null) {
      UpsertKey unordered = key.unordered();
      ChangeRows changes = new ChangeRows(log.schema());
      KeyMerge merge = new KeyMerge(table, metadata, key, changes, zone);
      tools =
          new Tools(
              merge,
              new TableKeys(table, metadata, unordered, zone),
              new FileRows(table, metadata, merge.rowType()).in(zone),
              new MergedKeys(
                  table, unordered.encoder(table, merge.rowType()), merge, changes.type()));
      tools.index().load(log);
      for (LiveFile file : own.values()) {
        index(tools, file, deleted.in(file.path()));
      }
    }
    return tools;
  }

  private void mergeAgain(RoaringBitmap stale, RowSet live, Function<String, LiveFile> files)
      throws IOException {
    Tools with = tools();
    RowSet needed = new RowSet();
    for (int number : stale) {
      for (long entry : with.index().entriesOf(number)) {
        if (isLiveRow(entry, live)) {
          needed.in(with.index().pathOf(entry)).add((int) entry);
        }
      }
    }
    List<AddFile> written;
    try (FetchedRows rows = new FetchedRows(with.rows(), with.merge().rowType(), needed, files);
        TableFileWriter out =
            new TableFileWriter(
                table.storage(), table.root(), metadata, with.merge().rowType(), options)) {
      for (int number : stale) {
        RowData result = mergeKey(with.index().entriesOf(number), live, rows);
        if (result != null) {
          out.write(result);
        }
      }
      written = out.finish().addFiles(true);
    }
    rejections.flush();
    for (AddFile file : written) {
      LiveFile added = LiveFile.of(table, batch.coverage().range().tag(file));
      own.put(added.path(), added);
      index(with, added, new RoaringBitmap());
      rewritten = true;
    }
  }

  private boolean isLiveRow(long entry, RowSet live) throws IOException {
    if (MergedKeys.isChange(entry)) {
      return false;
    }
    String path = tools().index().pathOf(entry);
    return own.containsKey(path)
        ? !deleted.contains(path, (int) entry)
        : live.contains(path, (int) entry);
  }

  /** Settles which of a key's rows are deleted, and returns the row to write, if one is needed. */
  private @Nullable RowData mergeKey(long[] entries, RowSet live, FetchedRows rows)
      throws IOException {
    KeyMerge merge = tools().merge();
    MergedKeys index = tools().index();
    List<Long> current = new ArrayList<>();
    List<RowData> values = new ArrayList<>();
    long result = -1;
    for (long entry : entries) {
      if (isLiveRow(entry, live)) {
        if (own.containsKey(index.pathOf(entry))) {
          result = entry;
        } else {
          current.add(entry);
          values.add(merge.copy(rows.get(index.pathOf(entry), (int) entry)));
        }
      }
    }
    RowData next = index.merge(values, entries, rejections);
    BinaryRowData row = next == null ? null : merge.toBinary(next);
    // A row that the writer has deleted is gone from its index, so it must be written anew.
    boolean unchanged =
        row != null
            && current.size() == 1
            && merge.isSame(row, values.get(0))
            && !deleted.contains(index.pathOf(current.get(0)), current.get(0).intValue());
    if (!unchanged) {
      current.forEach(entry -> deleted.in(index.pathOf(entry)).add(entry.intValue()));
    }
    if (result >= 0) {
      if (row != null
          && !unchanged
          && merge.isSame(row, rows.get(index.pathOf(result), (int) result))) {
        return null;
      }
      deleted.in(index.pathOf(result)).add((int) result);
      rewritten = true;
    }
    return unchanged ? null : row;
  }

  @Override
  public void close() {
    if (tools != null) {
      tools.index().close();
    }
  }
}
