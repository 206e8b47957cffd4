package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.rows.internal.commit.RowDelta;
import dev.flinkdelta.rows.internal.files.LiveFile;
import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives a commit of upserts its change files: the writers' own, wherever those are still right. */
final class CommitFeed {
  private static final Logger LOG = LoggerFactory.getLogger(CommitFeed.class);

  private final ChangeFeedWriter feed;
  private final Function<String, @Nullable LiveFile> byPath;

  /** Takes a way to find the files that are in the table, or were in it lately. */
  CommitFeed(ChangeFeedWriter feed, Function<String, @Nullable LiveFile> byPath) {
    this.feed = feed;
    this.byPath = byPath;
  }

  void record(List<List<AppliedBatch>> rounds, RowDelta delta) throws IOException {
    if (rounds.size() > 1) {
      // A key may be in several batches. The changes of one version have no order, so write only
      // the net change of the whole commit.
      rewrite(
          rounds.stream().flatMap(List::stream).toList(), delta.removed(), delta.added(), delta);
      return;
    }
    for (AppliedBatch batch : rounds.get(0)) {
      List<ChangeFile> written = usableFiles(batch);
      if (written != null && batch.isAsPlanned()) {
        delta.include(written);
      } else {
        rewrite(List.of(batch), batch.removed(), batch.files(), delta);
      }
    }
  }

  private @Nullable List<ChangeFile> usableFiles(AppliedBatch batch) {
    UpsertBatch.ChangeFeed written = batch.batch().changeFeed();
    return written != null && written.schemaId().equals(feed.schemaId()) ? written.files() : null;
  }

  private void rewrite(
      List<AppliedBatch> batches,
      Map<LiveFile, RoaringBitmap> removed,
      Collection<LiveFile> files,
      RowDelta delta)
      throws IOException {
    Map<LiveFile, RoaringBitmap> added = delta.withDeletions(files);
    delta.include(
        List.of(removed, added),
        () -> {
          List<ChangeFile> amended = null;
          try {
            amended =
                feed.amend(
                    batches.stream().map(batch -> amendment(batch, removed.keySet())).toList(),
                    added);
          } catch (IOException | DeltaException e) {
            LOG.info(
                "A file that has left the table cannot be read, so old rows come from those in it.",
                e);
          }
          return amended != null ? amended : feed.write(feed.fromFiles(), removed, added);
        });
  }

  /** Takes the files that were in the table before this commit, and lose rows in it. */
  private ChangeFeedWriter.Amendment amendment(AppliedBatch batch, Set<LiveFile> oldFiles) {
    Map<LiveFile, RoaringBitmap> removed = new LinkedHashMap<>(batch.removed());
    removed.keySet().retainAll(oldFiles);
    List<ChangeFile> written = usableFiles(batch);
    RowSet planned = batch.planned();
    Map<LiveFile, RoaringBitmap> gained = new LinkedHashMap<>();
    removed.forEach(
        (file, positions) -> {
          gained.put(file, RoaringBitmap.andNot(positions, planned.in(file.path())));
          planned.in(file.path()).andNot(positions);
        });
    gained.values().removeIf(RoaringBitmap::isEmpty);
    Map<LiveFile, RoaringBitmap> lost = new LinkedHashMap<>();
    planned
        .byPath()
        .forEach(
            (path, positions) ->
                Optional.ofNullable(byPath.apply(path))
                    .ifPresent(file -> lost.put(file, positions)));
    return written == null || lost.size() < planned.byPath().size()
        ? new ChangeFeedWriter.Amendment(List.of(), Map.of(), removed)
        : new ChangeFeedWriter.Amendment(written, lost, gained);
  }
}
