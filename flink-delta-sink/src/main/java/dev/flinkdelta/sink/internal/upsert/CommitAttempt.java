package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.format.internal.process.ProcessConfiguration;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.rows.internal.files.Leftovers;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.files.LiveFiles;
import dev.flinkdelta.rows.internal.files.VectorUpdates;
import dev.flinkdelta.rows.internal.index.TableKeys;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** Works out the actions with which batches follow one particular version. */
final class CommitAttempt {
  private final Metadata metadata;
  private final TableRef table;
  private final LiveFiles live;
  private final WriteOptions options;
  private final ZoneId zone;
  private final RowDelta delta;
  private final VectorUpdates vectors;
  private final List<ChangeFile> changeFilesOfWriters = new ArrayList<>();
  private final List<ChangeFile> changeFilesRedone = new ArrayList<>();
  private final List<Action> actions = new ArrayList<>();
  private long filesSearched;
  private long filesRemoved;

  CommitAttempt(
      TableRef table, Metadata metadata, LiveFiles live, WriteOptions options, ZoneId zone) {
    this.metadata = metadata;
    this.table = table;
    this.live = live;
    this.options = options;
    this.zone = zone;
    this.delta = new RowDelta(table, live);
    this.vectors = new VectorUpdates(table);
  }

  List<Action> plan(List<UpsertBatch> batches) throws IOException {
    TableKeys.checkUpsertable(table, metadata);
    UpsertKey key = batches.get(0).key().logical(table, metadata);
    List<List<UpsertBatch>> rounds = rounds(batches);
    List<AppliedBatch> applied = new ArrayList<>();
    for (List<UpsertBatch> round : rounds) {
      applied.addAll(apply(round, key));
    }
    addFileActions();
    for (UpsertBatch batch : batches) {
      UpsertBatch.ChangeFeed written = batch.changeFeed();
      changeFilesOfWriters.addAll(written == null ? List.of() : written.files());
    }
    if (TableProperties.CHANGE_DATA_FEED.get(metadata)) {
      ChangeFeedWriter feed = new ChangeFeedWriter(table, metadata, key, options, zone);
      if (rounds.size() > 1) {
        // The changes of one version have no order, so a key must not have two.
        changeFilesRedone.addAll(feed.write(delta.removed(), delta.withDeletions(delta.added())));
      } else {
        addChangeFiles(applied, feed);
      }
      actions.addAll(changeFilesRedone);
    }
    return actions;
  }

  /** Cuts the batches, keeping their order, into lists within which no two share a key. */
  private static List<List<UpsertBatch>> rounds(List<UpsertBatch> batches) {
    List<List<UpsertBatch>> rounds = new ArrayList<>();
    List<UpsertBatch> round = new ArrayList<>();
    rounds.add(round);
    for (UpsertBatch batch : batches) {
      if (round.stream()
          .anyMatch(other -> other.coverage().range().mayOverlap(batch.coverage().range()))) {
        round = new ArrayList<>();
        rounds.add(round);
      }
      round.add(batch);
    }
    return rounds;
  }

  private List<AppliedBatch> apply(List<UpsertBatch> round, UpsertKey key) throws IOException {
    long oldest = round.stream().mapToLong(batch -> batch.coverage().version()).min().orElse(-1);
    List<LiveFile> unseen =
        Stream.concat(live.all().stream(), delta.added().stream())
            .filter(file -> file.since() > oldest)
            .filter(file -> !round.stream().allMatch(batch -> batch.coverage().covers(file)))
            .toList();
    List<AppliedBatch> applied =
        round.stream().map(batch -> new AppliedBatch(batch, delta)).toList();
    if (unseen.isEmpty()) {
      return applied;
    }
    TableKeys keys = new TableKeys(table, metadata, key, zone);
    try (SecondLookup lookup =
        new SecondLookup(table, keys, delta, ProcessConfiguration.temporaryDirectory())) {
      for (AppliedBatch batch : applied) {
        if (!unseen.stream().allMatch(batch.batch().coverage()::covers)) {
          lookup.load(batch);
        }
      }
      for (LiveFile file : unseen) {
        lookup.search(file);
      }
    }
    filesSearched += unseen.size();
    return applied;
  }

  private void addFileActions() throws IOException {
    long now = System.currentTimeMillis();
    try (VectorUpdates closing = vectors) {
      for (LiveFile file : delta.removed().keySet()) {
        actions.add(file.add().remove(now, true));
        RoaringBitmap deleted = delta.deletedInAll(file);
        long rows = file.rowCount(table);
        if (deleted.getLongCardinality() < rows) {
          actions.add(closing.apply(file, deleted, rows).withDataChange(true));
        } else {
          filesRemoved++;
        }
      }
      // Even a file with no live row is added, because its writer waits to see it in the log.
      for (LiveFile file : delta.added()) {
        actions.add(closing.apply(file.add(), delta.deletedHere(file), file.rowCount(table)));
      }
    }
  }

  private void addChangeFiles(List<AppliedBatch> applied, ChangeFeedWriter feed)
      throws IOException {
    String schemaId = feed.schemaId();
    for (AppliedBatch batch : applied) {
      UpsertBatch.ChangeFeed written = batch.batch().changeFeed();
      if (written != null && written.schemaId().equals(schemaId) && batch.isAsPlanned()) {
        actions.addAll(written.files());
      } else {
        changeFilesRedone.addAll(feed.write(batch.removed(), delta.withDeletions(batch.files())));
      }
    }
  }

  Map<String, Long> metrics() {
    long rows = 0;
    long bytes = 0;
    for (LiveFile file : delta.added()) {
      rows += file.add().numRecords().orElseThrow() - delta.deletedHere(file).getLongCardinality();
      bytes += file.add().size();
    }
    Map<LiveFile, RoaringBitmap> removed = delta.removed();
    return Map.of(
        "numOutputRows", rows,
        "numOutputBytes", bytes,
        "numAddedFiles", (long) delta.added().size(),
        "numRemovedFiles", filesRemoved,
        "numDeletedRows",
            removed.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum(),
        "numDeletionVectorsAdded", removed.size() - filesRemoved,
        "numFilesSearchedAtCommit", filesSearched);
  }

  /** Deletes what this attempt wrote, after it lost its version. */
  void discard() {
    vectors.discard();
    Leftovers.delete(table, changeFilesRedone);
  }

  /** Deletes what was written for these batches but is not in the commit that landed them. */
  void discardAllBut(Commit landed) {
    vectors.discardUnlessIn(landed);
    List<ChangeFile> unused = new ArrayList<>(changeFilesOfWriters);
    unused.addAll(changeFilesRedone);
    landed
        .all(ChangeFile.class)
        .forEach(used -> unused.removeIf(it -> it.path().equals(used.path())));
    Leftovers.delete(table, unused);
  }
}
