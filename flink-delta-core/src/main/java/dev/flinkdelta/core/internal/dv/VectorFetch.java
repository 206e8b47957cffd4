package dev.flinkdelta.core.internal.dv;

import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.BackgroundCall;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.Storage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Fetches many deletion vectors from a remote store side by side, and neighbours in one file with
 * one request. It keeps the bytes of all its requests, so {@link #readAll} is for long lists. It is
 * thread-safe.
 */
public final class VectorFetch {
  private static final int MAX_GAP = 1 << 20;
  private static final int MAX_REQUEST = 16 << 20;

  private static final long MAX_BYTES_HELD = 32 << 20;

  /** The part of a file that holds some vectors, and whatever lies between them. */
  private record Range(Location file, long start, long end, List<DeletionVector> vectors) {
    long length() {
      return end - start;
    }
  }

  private record Request(long offset, BackgroundCall<byte[]> bytes) {}

  private final Storage storage;
  private final Location root;
  private final Map<DeletionVector, Request> requests = new HashMap<>();

  /** Starts the requests. */
  public VectorFetch(Storage storage, Location root, Stream<@Nullable DeletionVector> vectors) {
    this(storage, root, ranges(root, vectors));
  }

  private VectorFetch(Storage storage, Location root, List<Range> ranges) {
    this.storage = storage;
    this.root = root;
    for (Range range : ranges) {
      Request request =
          new Request(
              range.start(),
              BackgroundCall.start(
                  () -> DeletionVectors.fetch(storage, range.file(), range.start(), range.end())));
      range.vectors().forEach(vector -> requests.put(vector, request));
    }
  }

  /**
   * Reads any number of vectors, in no fixed order, and holds only some of their bytes at a time.
   */
  public static void readAll(
      TableRef table,
      Set<DeletionVector> vectors,
      BiConsumer<DeletionVector, RoaringBitmap> target) {
    readAll(table, vectors, MAX_BYTES_HELD, target);
  }

  static void readAll(
      TableRef table,
      Set<DeletionVector> vectors,
      long maxBytes,
      BiConsumer<DeletionVector, RoaringBitmap> target) {
    Set<DeletionVector> localOrInline = new LinkedHashSet<>(vectors);
    List<Range> ranges = ranges(table.root(), vectors.stream());
    for (int first = 0, next; first < ranges.size(); first = next) {
      long bytes = ranges.get(first).length();
      for (next = first + 1; next < ranges.size(); next++) {
        bytes += ranges.get(next).length();
        if (bytes > maxBytes) {
          break;
        }
      }
      VectorFetch fetch =
          new VectorFetch(table.storage(), table.root(), ranges.subList(first, next));
      for (DeletionVector vector : fetch.requests.keySet()) {
        target.accept(vector, fetch.read(vector));
        localOrInline.remove(vector);
      }
    }
    localOrInline.forEach(vector -> target.accept(vector, DeletionVectors.read(table, vector)));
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

  /** Plans the requests for those vectors that are in remote files. */
  private static List<Range> ranges(
      Location root, Stream<? extends @Nullable DeletionVector> vectors) {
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
    List<Range> ranges = new ArrayList<>();
    byFile.forEach((file, inFile) -> addRanges(file, inFile, ranges));
    return ranges;
  }

  private static void addRanges(Location file, List<DeletionVector> vectors, List<Range> ranges) {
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
      ranges.add(new Range(file, start, end, vectors.subList(first, next)));
    }
  }
}
