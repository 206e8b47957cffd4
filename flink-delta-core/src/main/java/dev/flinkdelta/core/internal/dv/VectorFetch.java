package dev.flinkdelta.core.internal.dv;

import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.storage.BackgroundCall;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.Storage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Fetches many deletion vectors from a remote store side by side, and neighbours in one file with
 * one request. It is thread-safe.
 */
public final class VectorFetch {
  private static final int MAX_GAP = 1 << 20;
  private static final int MAX_REQUEST = 16 << 20;

  private record Request(long offset, BackgroundCall<byte[]> bytes) {}

  private final Storage storage;
  private final Location root;
  private final Map<DeletionVector, Request> requests = new HashMap<>();

  /** Starts the requests. */
  public VectorFetch(Storage storage, Location root, Stream<@Nullable DeletionVector> vectors) {
    this.storage = storage;
    this.root = root;
    Map<Location, List<DeletionVector>> byFile = new LinkedHashMap<>();
    vectors
        .filter(Objects::nonNull)
        .distinct()
        .forEach(
            vector ->
                DeletionVectors.location(root, vector)
                    .filter(file -> !file.isLocal())
                    .ifPresent(
                        file ->
                            byFile.computeIfAbsent(file, absent -> new ArrayList<>()).add(vector)));
    byFile.forEach(this::start);
  }

  /** Returns a vector's positions, as {@link DeletionVectors#read} does. */
  public RoaringBitmap read(@Nullable DeletionVector vector) {
    Request request = requests.get(vector);
    if (vector == null || request == null) {
      return DeletionVectors.read(storage, root, vector);
    }
    return DeletionVectors.read(
        root,
        vector,
        (file, start, end) ->
            ByteBuffer.wrap(
                request.bytes().await(), (int) (start - request.offset()), (int) (end - start)));
  }

  private void start(Location file, List<DeletionVector> vectors) {
    vectors.sort(Comparator.comparingLong(DeletionVectors::start));
    for (int first = 0, next; first < vectors.size(); first = next) {
      long start = DeletionVectors.start(vectors.get(first));
      long end = DeletionVectors.end(vectors.get(first));
      for (next = first + 1; next < vectors.size(); next++) {
        DeletionVector vector = vectors.get(next);
        if (DeletionVectors.start(vector) - end > MAX_GAP
            || DeletionVectors.end(vector) - start > MAX_REQUEST) {
          break;
        }
        end = Math.max(end, DeletionVectors.end(vector));
      }
      long last = end;
      Request request =
          new Request(
              start, BackgroundCall.start(() -> DeletionVectors.fetch(storage, file, start, last)));
      vectors.subList(first, next).forEach(vector -> requests.put(vector, request));
    }
  }
}
