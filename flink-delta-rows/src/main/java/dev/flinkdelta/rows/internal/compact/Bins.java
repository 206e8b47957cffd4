package dev.flinkdelta.rows.internal.compact;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.rows.internal.files.KeyRange;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/**
 * Chooses the files to rewrite. A bin is files of one partition that become about one file. Files
 * of different key ranges stay apart, or every upsert writer would have to read the result.
 */
public final class Bins {
  /** A row is merged only into a file with at least this many times the rows of its own. */
  static final int GROWTH = 4;

  /** A large file is rewritten once one in this many of its rows is deleted. */
  static final int DELETED_SHARE = 3;

  /** Bounds the work that one failure can waste, and the size of a commit. */
  static final int MAX_FILES = 2_000;

  /**
   * A large file's rewrite takes a core for seconds, and a row store must load it again. So it must
   * save this many times its bytes.
   */
  private static final int LARGE_FILE_WEIGHT = 4;

  /** Fewer bytes of vectors than these are not worth a commit. */
  private static final long MIN_VECTOR_BYTES = 64 << 10;

  private Bins() {}

  /** Plans for OPTIMIZE: packs the files below the target size and those with deleted rows. */
  public static List<List<AddFile>> all(Collection<AddFile> files, long targetSize) {
    List<List<AddFile>> bins = new ArrayList<>();
    for (List<AddFile> partition : group(files)) {
      List<AddFile> candidates =
          select(partition, file -> file.size() < targetSize || file.deletedRecords() > 0);
      bins.addAll(pack(candidates, targetSize));
    }
    bins.removeIf(bin -> bin.size() == 1 && bin.get(0).deletedRecords() == 0);
    return bins;
  }

  /** Plans for REORG: every file is in a bin. A clustered file is alone, and so stays clustered. */
  public static List<List<AddFile>> every(Collection<AddFile> files, long targetSize) {
    List<List<AddFile>> bins = new ArrayList<>();
    Predicate<AddFile> isClustered = file -> file.clusteringProvider() != null;
    for (List<AddFile> group : group(files)) {
      select(group, isClustered).forEach(file -> bins.add(List.of(file)));
      bins.addAll(pack(select(group, isClustered.negate()), targetSize));
    }
    return bins;
  }

  /**
   * Plans for a running stream, which asks again and again.
   *
   * <p>A merge multiplies the rows of each row's file by {@link #GROWTH} or fills a file, so a row
   * that began in a file of n rows is rewritten about log4(rows of a full file / n) times. Purging
   * rewrites at most two live rows for each deleted one.
   *
   * @param minFiles the number of small files at which a partition's key range is merged
   */
  public static List<List<AddFile>> due(Collection<AddFile> files, long targetSize, int minFiles) {
    List<List<AddFile>> bins = new ArrayList<>();
    Predicate<AddFile> isSmall = file -> isSmall(file, targetSize);
    for (List<AddFile> group : group(files)) {
      List<AddFile> small = select(group, isSmall);
      if (small.size() >= minFiles) {
        bins.addAll(merges(small, targetSize));
      }
      bins.addAll(pack(select(group, isSmall.negate().and(Bins::isWorthPurging)), targetSize));
    }
    return bins;
  }

  /**
   * Adds to a stream's plan the files whose rewrite saves more bytes of deletion vectors than it
   * costs.
   *
   * <p>Each commit that deletes a row of a file writes the file's whole vector again. A rewrite
   * starts the vector afresh.
   *
   * @param vectorBytes tells how many bytes of vectors the rewrite of a file would save
   */
  public static List<List<AddFile>> withCostlyVectors(
      List<List<AddFile>> planned,
      Collection<AddFile> files,
      ToLongFunction<AddFile> vectorBytes,
      long targetSize) {
    Set<String> taken = new HashSet<>();
    planned.forEach(bin -> bin.forEach(file -> taken.add(file.path())));
    List<List<AddFile>> bins = new ArrayList<>(planned);
    Predicate<AddFile> isCostly =
        file ->
            !taken.contains(file.path())
                && hasCostlyVectors(file, vectorBytes.applyAsLong(file), targetSize);
    for (List<AddFile> group : group(files)) {
      bins.addAll(pack(select(group, isCostly), targetSize));
    }
    return bins;
  }

  /** Tells whether a stream should rewrite a file for the sake of its deleted rows alone. */
  public static boolean isWorn(AddFile file, long vectorBytes, long targetSize) {
    return (!isSmall(file, targetSize) && isWorthPurging(file))
        || hasCostlyVectors(file, vectorBytes, targetSize);
  }

  private static boolean hasCostlyVectors(AddFile file, long vectorBytes, long targetSize) {
    int weight = isSmall(file, targetSize) ? 1 : LARGE_FILE_WEIGHT;
    return vectorBytes > Math.max(MIN_VECTOR_BYTES, weight * liveBytes(file));
  }

  private static List<List<AddFile>> merges(List<AddFile> small, long targetSize) {
    List<List<AddFile>> merges = new ArrayList<>();
    for (List<AddFile> bin : pack(small, targetSize)) {
      boolean fillsAFile = bin.stream().mapToLong(Bins::liveBytes).sum() >= targetSize / 2;
      List<AddFile> merge = fillsAFile ? bin : similarInRows(bin);
      if (merge.size() > 1) {
        merges.add(merge);
      }
    }
    return merges;
  }

  /** Leaves out the largest files, until the rest are each a small part of the whole. */
  private static List<AddFile> similarInRows(List<AddFile> bin) {
    List<AddFile> files = new ArrayList<>(bin);
    files.sort(Comparator.comparingLong(Bins::liveRows));
    long total = files.stream().mapToLong(Bins::liveRows).sum();
    while (!files.isEmpty() && liveRows(files.get(files.size() - 1)) * GROWTH > total) {
      total -= liveRows(files.remove(files.size() - 1));
    }
    return files;
  }

  /** Fills bins from the smallest file up. Each keeps its files in the order they were written. */
  private static List<List<AddFile>> pack(List<AddFile> files, long targetSize) {
    List<List<AddFile>> bins = new ArrayList<>();
    long bytes = 0;
    for (AddFile file : files.stream().sorted(Comparator.comparingLong(Bins::liveBytes)).toList()) {
      bytes += liveBytes(file);
      if (bins.isEmpty() || bytes > targetSize || bins.get(bins.size() - 1).size() == MAX_FILES) {
        bins.add(new ArrayList<>());
        bytes = liveBytes(file);
      }
      bins.get(bins.size() - 1).add(file);
    }
    bins.forEach(bin -> bin.sort(Comparator.comparingLong(AddFile::modificationTime)));
    return bins;
  }

  private static boolean isSmall(AddFile file, long targetSize) {
    return file.size() < targetSize / 2;
  }

  private static boolean isWorthPurging(AddFile file) {
    return file.deletedRecords() > 0 && file.deletedRecords() * DELETED_SHARE >= rows(file);
  }

  /** A file without statistics counts a row for each 100 bytes. */
  private static long rows(AddFile file) {
    return file.numRecords().orElse(file.size() / 100 + file.deletedRecords());
  }

  static long liveRows(AddFile file) {
    return rows(file) - file.deletedRecords();
  }

  static long liveBytes(AddFile file) {
    return file.deletedRecords() == 0
        ? file.size()
        : (long) ((double) file.size() * liveRows(file) / rows(file));
  }

  private static List<AddFile> select(List<AddFile> files, Predicate<AddFile> wanted) {
    return files.stream().filter(wanted).toList();
  }

  static Collection<List<AddFile>> group(Collection<AddFile> files) {
    Map<Object, List<AddFile>> groups = new LinkedHashMap<>();
    for (AddFile file : files) {
      Object key = Arrays.asList(file.partitionValues(), KeyRange.of(file));
      groups.computeIfAbsent(key, absent -> new ArrayList<>()).add(file);
    }
    return groups.values();
  }
}
