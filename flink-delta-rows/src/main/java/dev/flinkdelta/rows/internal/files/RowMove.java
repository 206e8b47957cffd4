package dev.flinkdelta.rows.internal.files;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.dv.VectorFetch;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.TableRef;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Says that a compaction copied a file's rows in order, but for those that were deleted by then. A
 * tag on the old file's {@code remove} records it, so that a stream of upserts can follow the rows
 * without reading the new file.
 *
 * @param firstRow the position in the new file of the first row that was copied
 * @param skipped the old file's deletion vector when it was read
 */
public record RowMove(LiveFile from, LiveFile to, long firstRow, @Nullable DeletionVector skipped) {
  private static final Logger LOG = LoggerFactory.getLogger(RowMove.class);
  private static final String TAG = "flink.movedTo";
  private static final String PATH = "path";
  private static final String FIRST_ROW = "firstRow";

  /** A commit must tag every file that gave the new one a live row, or none. */
  public static RemoveFile tag(
      RemoveFile from, AddFile to, long firstRow, @Nullable DeletionVector skipped) {
    ObjectNode move = Json.object().put(PATH, to.path()).put(FIRST_ROW, firstRow);
    return from.withTag(TAG, Json.write(ActionJson.putVector(move, skipped)));
  }

  /** Returns the moves into each new file of a commit, where all their files are known. */
  static Collection<List<RowMove>> in(Commit commit, Function<String, @Nullable LiveFile> known) {
    Map<LiveFile, List<RowMove>> byTarget = new LinkedHashMap<>();
    Set<LiveFile> incomplete = new HashSet<>();
    for (RemoveFile removed : commit.all(RemoveFile.class)) {
      String tag = removed.tags().get(TAG);
      if (tag == null) {
        continue;
      }
      JsonNode move = Json.parse(tag);
      LiveFile to = known.apply(Json.requiredText(move, PATH));
      if (to == null || !to.isFresh() || to.since() != commit.version()) {
        continue;
      }
      LiveFile from = known.apply(removed.path());
      if (from == null) {
        incomplete.add(to);
      } else {
        byTarget
            .computeIfAbsent(to, absent -> new ArrayList<>())
            .add(new RowMove(from, to, move.path(FIRST_ROW).asLong(), ActionJson.vector(move)));
      }
    }
    byTarget.keySet().removeAll(incomplete);
    return byTarget.values();
  }

  /** Reads the rows that each move skipped. It returns nothing if VACUUM has deleted a vector. */
  public static Optional<Map<RowMove, RoaringBitmap>> readSkipped(
      TableRef table, List<RowMove> moves) {
    Map<DeletionVector, RoaringBitmap> vectors = new HashMap<>();
    try {
      VectorFetch.readAll(
          table,
          moves.stream()
              .flatMap(move -> Stream.ofNullable(move.skipped))
              .collect(Collectors.toSet()),
          vectors::put);
    } catch (DeltaException e) {
      // After a passing failure, a writer could follow a move that its committer does not.
      if (!(e.getCause() instanceof NoSuchFileException)) {
        throw e;
      }
      LOG.info("Cannot follow a compaction of {}, so its new file is read.", table, e);
      return Optional.empty();
    }
    Map<RowMove, RoaringBitmap> skipped = new LinkedHashMap<>();
    moves.forEach(
        move -> skipped.put(move, vectors.getOrDefault(move.skipped, new RoaringBitmap())));
    return Optional.of(skipped);
  }
}
