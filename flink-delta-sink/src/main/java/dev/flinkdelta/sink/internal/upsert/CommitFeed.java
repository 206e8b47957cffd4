package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.rows.internal.commit.RowDelta;
import dev.flinkdelta.rows.internal.files.LiveFile;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
      Map<LiveFile, RoaringBitmap> removed = delta.removed();
      Map<LiveFile, RoaringBitmap> added = delta.withDeletions(delta.added());
      delta.include(List.of(removed, added), () -> feed.write(feed.fromFiles(), removed, added));
      return;
    }
    String schemaId = feed.schemaId();
    for (AppliedBatch batch : rounds.get(0)) {
      UpsertBatch.ChangeFeed written = batch.batch().changeFeed();
      List<ChangeFile> usable =
          written != null && written.schemaId().equals(schemaId) ? written.files() : null;
      if (usable != null && batch.isAsPlanned()) {
        delta.include(usable);
      } else {
        Map<LiveFile, RoaringBitmap> added = delta.withDeletions(batch.files());
        delta.include(
            List.of(batch.removed(), added),
            () -> {
              List<ChangeFile> amended = usable == null ? null : amend(batch, usable, added);
              return amended != null
                  ? amended
                  : feed.write(feed.fromFiles(), batch.removed(), added);
            });
      }
    }
  }

  private @Nullable List<ChangeFile> amend(
      AppliedBatch batch, List<ChangeFile> written, Map<LiveFile, RoaringBitmap> added) {
    RowSet planned = batch.planned();
    Map<LiveFile, RoaringBitmap> gained = new LinkedHashMap<>();
    batch
        .removed()
        .forEach(
            (file, positions) -> {
              gained.put(file, RoaringBitmap.andNot(positions, planned.in(file.path())));
              planned.in(file.path()).andNot(positions);
            });
    gained.values().removeIf(RoaringBitmap::isEmpty);
    Map<LiveFile, RoaringBitmap> lost = new LinkedHashMap<>();
    for (Map.Entry<String, RoaringBitmap> rows : planned.byPath().entrySet()) {
      LiveFile file = byPath.apply(rows.getKey());
      if (file == null) {
        return null;
      }
      lost.put(file, rows.getValue());
    }
    try {
      return feed.amend(written, lost, gained, added);
    } catch (IOException | DeltaException e) {
      LOG.info(
          "A file that left the table cannot be read, so the changes are read from those in it.",
          e);
      return null;
    }
  }
}
