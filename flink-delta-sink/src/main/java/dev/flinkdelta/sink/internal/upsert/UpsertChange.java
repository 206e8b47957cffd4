package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.rows.internal.commit.RowChange;
import dev.flinkdelta.rows.internal.commit.RowDelta;
import dev.flinkdelta.rows.internal.files.KeyRange;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.files.LiveFiles;
import dev.flinkdelta.rows.internal.index.TableKeys;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The batches of one commit, applied so that each key has one row whatever was committed since
 * their writers looked. Upserts never conflict: a batch's keys are looked up again in every file
 * that its {@link LookupCoverage} leaves out, unless that is a copy of files that it covers. A
 * merged batch is brought up to date by {@link Remerge}.
 */
final class UpsertChange implements RowChange, AutoCloseable {
  /** The table's files, as the committer follows them. */
  interface TableFiles {
    LiveFiles at(Snapshot tip);

    /** Returns a file that has left the table since the batches' writers looked, if it is known. */
    @Nullable LiveFile departed(String path);

    FollowedMoves moves();
  }

  private final TableRef table;
  private final Metadata metadata;
  private final TableFiles files;
  private final Map<AppliedBatch, Remerge> merged = new HashMap<>();
  private final WriteOptions options;
  private final ZoneId zone;
  private final UpsertKey key;
  private final @Nullable RowIdKeeper rowIds;
  private final Map<String, LiveFile> newFiles = new HashMap<>();

  /** The batches in their order, cut into lists within which no two share a key. */
  private final List<List<AppliedBatch>> rounds = new ArrayList<>();

  private final Map<Integer, SecondLookup> lookups = new HashMap<>();

  UpsertChange(
      TableRef table,
      Metadata metadata,
      List<UpsertBatch> batches,
      TableFiles files,
      WriteOptions options,
      ZoneId zone,
      Rejections rejections) {
    TableKeys.checkUpsertable(table, metadata);
    this.table = table;
    this.metadata = metadata;
    this.files = files;
    this.options = options;
    this.zone = zone;
    this.key = batches.get(0).key().logical(table, metadata);
    this.rowIds =
        TableProperties.ROW_TRACKING.get(metadata)
            ? new RowIdKeeper(table, metadata, key, options, zone)
            : null;
    List<AppliedBatch> round = new ArrayList<>();
    rounds.add(round);
    for (UpsertBatch batch : batches) {
      KeyRange range = batch.coverage().range();
      if (round.stream().anyMatch(other -> other.batch().coverage().range().mayOverlap(range))) {
        round = new ArrayList<>();
        rounds.add(round);
      }
      AppliedBatch applied = new AppliedBatch(table, batch);
      applied.files().forEach(file -> newFiles.put(file.path(), file));
      if (batch.merged() != null) {
        merged.put(applied, new Remerge(table, metadata, applied, options, zone, rejections));
      }
      round.add(applied);
    }
  }

  @Override
  public void applyTo(Snapshot tip, RowDelta delta) throws IOException {
    LiveFiles live = files.at(tip);
    applyRows(live, delta);
    if (TableProperties.CHANGE_DATA_FEED.get(metadata)) {
      try (ChangeFeedWriter feed = new ChangeFeedWriter(table, metadata, key, options, zone)) {
        new CommitFeed(feed, path -> anyFile(path, live)).record(rounds, delta);
      }
    }
    if (rowIds != null && !delta.removed().isEmpty()) {
      keepRowIds(rowIds, delta);
      removeEmptyFiles(live, delta);
    }
  }

  private @Nullable LiveFile anyFile(String path, LiveFiles live) {
    LiveFile file = newFiles.getOrDefault(path, live.get(path));
    return file != null ? file : files.departed(path);
  }

  private void keepRowIds(RowIdKeeper keeper, RowDelta delta) throws IOException {
    if (rounds.size() > 1) {
      keeper.handOn(delta.removed(), delta.added(), delta);
      return;
    }
    // After a lost race, only the batches whose old rows have changed are copied again.
    for (AppliedBatch batch : rounds.get(0)) {
      keeper.handOn(batch.removed(), batch.files(), delta);
    }
  }

  /**
   * Removes files whose rows are all deleted. Under row tracking, a writer's file that held only
   * updates is committed that way, and would otherwise stay for good.
   */
  private static void removeEmptyFiles(LiveFiles live, RowDelta delta) {
    long now = System.currentTimeMillis();
    delta.include(
        live.all().stream()
            .map(LiveFile::add)
            .filter(file -> file.deletedRecords() > 0)
            .filter(file -> file.deletedRecords() == file.numRecords().orElse(-1))
            .map(file -> file.remove(now, true))
            .toList());
  }

  /** Adds the new files and deletes the rows that they replace, without a change feed. */
  void applyRows(LiveFiles live, RowDelta delta) throws IOException {
    LiveFile.loadDeleted(
        table,
        rounds.stream()
            .flatMap(List::stream)
            .flatMap(batch -> batch.batch().deleted().keySet().stream())
            .flatMap(path -> Stream.ofNullable(live.get(path)))
            .toList());
    for (int i = 0; i < rounds.size(); i++) {
      List<AppliedBatch> round = rounds.get(i);
      List<LookupCoverage> seen = round.stream().map(batch -> batch.batch().coverage()).toList();
      long oldest = seen.stream().mapToLong(LookupCoverage::version).min().orElse(-1);
      List<LiveFile> unseen =
          Stream.concat(live.all().stream(), delta.added().stream())
              .filter(file -> file.since() > oldest)
              .filter(file -> !seen.stream().allMatch(coverage -> coverage.covers(file)))
              .toList();
      for (AppliedBatch batch : round) {
        apply(batch, unseen, live, delta);
      }
      List<LiveFile> unsearched =
          unseen.stream()
              .filter(file -> !round.stream().allMatch(batch -> isCovered(file, batch)))
              .toList();
      if (!unsearched.isEmpty() && !merged.keySet().containsAll(round)) {
        lookUp(i, unsearched, delta);
      }
    }
  }

  private boolean isCovered(LiveFile file, AppliedBatch batch) {
    return files.moves().isCovered(file, batch.batch().coverage());
  }

  private void apply(AppliedBatch batch, List<LiveFile> unseen, LiveFiles live, RowDelta delta)
      throws IOException {
    Function<String, @Nullable LiveFile> byPath =
        path -> newFiles.getOrDefault(path, live.get(path));
    Remerge remerge = merged.get(batch);
    if (remerge == null) {
      batch.applyTo(delta, byPath, files.moves());
      return;
    }
    batch.files().stream()
        .skip(batch.batch().files().size())
        .forEach(file -> newFiles.remove(file.path()));
    remerge.followDeletes(files.moves());
    remerge.catchUp(
        unseen.stream().filter(file -> !batch.batch().coverage().covers(file)).toList(),
        byPath,
        delta);
    remerge.newFiles().forEach(file -> newFiles.put(file.path(), file));
    batch.applyTo(delta, byPath, files.moves(), remerge);
  }

  private void lookUp(int round, List<LiveFile> unseen, RowDelta delta) throws IOException {
    SecondLookup lookup = lookups.get(round);
    if (lookup == null) {
      lookup = new SecondLookup(table, new TableKeys(table, metadata, key, zone));
      lookups.put(round, lookup);
    }
    for (AppliedBatch batch : rounds.get(round)) {
      if (!merged.containsKey(batch) && !unseen.stream().allMatch(file -> isCovered(file, batch))) {
        lookup.load(batch);
      }
    }
    lookup.search(unseen);
    for (LiveFile file : unseen) {
      lookup.settle(file, delta);
    }
  }

  @Override
  public Map<String, Long> metrics(RowDelta delta, List<Action> actions) {
    long rows = 0;
    long bytes = 0;
    for (LiveFile file : delta.added()) {
      rows += file.add().numRecords().orElseThrow() - delta.deletedHere(file).getLongCardinality();
      bytes += file.add().size();
    }
    Map<LiveFile, RoaringBitmap> removed = delta.removed();
    long vectors =
        actions.stream().filter(AddFile.class::isInstance).count() - delta.added().size();
    return Map.of(
        "numOutputRows",
        rows,
        "numOutputBytes",
        bytes,
        "numAddedFiles",
        (long) delta.added().size(),
        "numRemovedFiles",
        actions.stream().filter(RemoveFile.class::isInstance).count() - vectors,
        "numDeletedRows",
        removed.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum(),
        "numDeletionVectorsAdded",
        vectors,
        "numFilesSearchedAtCommit",
        lookups.values().stream().mapToLong(SecondLookup::filesSearched).sum()
            + merged.values().stream().mapToLong(Remerge::filesSearched).sum());
  }

  @Override
  public void close() {
    IOUtils.closeAllQuietly(lookups.values());
    IOUtils.closeAllQuietly(merged.values());
  }
}
