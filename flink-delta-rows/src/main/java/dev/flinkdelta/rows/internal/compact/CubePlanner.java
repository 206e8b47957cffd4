package dev.flinkdelta.rows.internal.compact;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Chooses the files of a clustered table that become new cubes. Each result is one cube's input.
 *
 * <p>Unclustered files always go into a new cube. An existing cube joins them only if it is a small
 * part of the result. So each rewrite multiplies the rows of a row's cube, and both the rewrites of
 * a row and the number of cubes grow only with the logarithm of the table's size. A cube that has
 * reached a set size is finished, and is not merged again.
 */
public final class CubePlanner {
  /** The sizes at which Spark, by default, leaves a cube alone and starts another. */
  private static final long FINISHED_BYTES = 100_000_000_000L;

  private static final long MAX_BYTES = 150_000_000_000L;

  /** A stream sorts in one thread and on one disk, so its cubes are only a few files large. */
  private static final int FINISHED_FILES_IN_STREAM = 4;

  private final ZCube present;
  private final int growth;
  private final long finishedBytes;
  private final long maxBytes;
  private final int maxFiles;

  private CubePlanner(
      Metadata metadata, int growth, long finishedBytes, long maxBytes, int maxFiles) {
    this.present = new ZCube(metadata);
    this.growth = growth;
    this.finishedBytes = finishedBytes;
    this.maxBytes = maxBytes;
    this.maxFiles = maxFiles;
  }

  /** Plans for OPTIMIZE, which leaves files that were clustered by other columns as they are. */
  public static List<List<AddFile>> incremental(Metadata metadata, Collection<AddFile> files) {
    CubePlanner planner = forStatement(metadata);
    return planner.merge(unclustered(files), planner.unfinished(files));
  }

  /** Plans for OPTIMIZE FULL, which rewrites all but the finished cubes of the present columns. */
  public static List<List<AddFile>> full(Metadata metadata, Collection<AddFile> files) {
    CubePlanner planner = forStatement(metadata);
    List<AddFile> inputs = new ArrayList<>(files);
    inputs.removeIf(planner.present::holds);
    List<List<AddFile>> cubes = planner.unfinished(files);
    if (inputs.isEmpty() && cubes.size() == 1) {
      return List.of();
    }
    cubes.forEach(inputs::addAll);
    return planner.split(inputs);
  }

  /**
   * Plans for a running stream, which asks again and again. Key ranges stay apart, as in {@link
   * Bins}.
   *
   * @param minFiles the number of unclustered files and unfinished cubes at which work is due
   * @param worn tells the files whose deleted rows make a rewrite due by themselves
   */
  public static List<List<AddFile>> due(
      Metadata metadata,
      Collection<AddFile> files,
      long targetSize,
      int minFiles,
      Predicate<AddFile> worn) {
    long finished = FINISHED_FILES_IN_STREAM * targetSize;
    CubePlanner planner =
        new CubePlanner(metadata, Bins.GROWTH, finished, Bins.GROWTH * finished, Bins.MAX_FILES);
    List<List<AddFile>> plans = new ArrayList<>();
    for (List<AddFile> group : Bins.group(files)) {
      List<AddFile> loose = unclustered(group);
      List<List<AddFile>> cubes = planner.unfinished(group);
      boolean many =
          loose.size() + cubes.size() >= minFiles
              && loose.size() >= Math.min(minFiles, Bins.GROWTH);
      if (many || bytes(loose) >= finished || loose.stream().anyMatch(worn)) {
        List<List<AddFile>> all = planner.merge(loose, cubes);
        // The newest files and one cube of any backlog, so that the backlog holds up no new files.
        plans.addAll(all.subList(Math.max(0, all.size() - 2), all.size()));
      }
    }
    return plans;
  }

  /**
   * Returns a bin for each clustered file that is worn and in none of the new cubes. Such a file is
   * copied by itself, which drops its deleted rows and keeps its place in its cube.
   */
  public static List<List<AddFile>> copies(
      Collection<AddFile> files, List<List<AddFile>> newCubes, Predicate<AddFile> worn) {
    Set<String> taken = new HashSet<>();
    newCubes.forEach(cube -> cube.forEach(file -> taken.add(file.path())));
    return files.stream()
        .filter(file -> ZCube.idOf(file) != null && !ZCube.isForeign(file))
        .filter(file -> !taken.contains(file.path()) && worn.test(file))
        .map(List::of)
        .toList();
  }

  private static CubePlanner forStatement(Metadata metadata) {
    return new CubePlanner(metadata, 2, FINISHED_BYTES, MAX_BYTES, Integer.MAX_VALUE);
  }

  /** Adds to the newest unclustered files as many of the smallest cubes as the growth allows. */
  private List<List<AddFile>> merge(List<AddFile> loose, List<List<AddFile>> cubes) {
    List<List<AddFile>> plans = split(loose);
    List<AddFile> newest = plans.isEmpty() ? new ArrayList<>() : plans.remove(plans.size() - 1);
    long rows = rows(newest);
    long bytes = bytes(newest);
    int joining = 0;
    for (int i = 0; i < cubes.size() && bytes < maxBytes; i++) {
      rows += rows(cubes.get(i));
      bytes += bytes(cubes.get(i));
      if (rows(cubes.get(i)) * growth <= rows) {
        joining = i + 1;
      }
    }
    cubes.subList(0, joining).forEach(newest::addAll);
    if (!newest.isEmpty()) {
      plans.add(newest);
    }
    return plans;
  }

  /** Cuts a list of files wherever a cube is full. */
  private List<List<AddFile>> split(List<AddFile> files) {
    List<List<AddFile>> plans = new ArrayList<>();
    long bytes = 0;
    for (AddFile file : files) {
      bytes += Bins.liveBytes(file);
      if (plans.isEmpty() || bytes > maxBytes || plans.get(plans.size() - 1).size() == maxFiles) {
        plans.add(new ArrayList<>());
        bytes = Bins.liveBytes(file);
      }
      plans.get(plans.size() - 1).add(file);
    }
    return plans;
  }

  /** Returns the files that are in no cube, oldest first. */
  private static List<AddFile> unclustered(Collection<AddFile> files) {
    return files.stream()
        .filter(file -> ZCube.idOf(file) == null && !ZCube.isForeign(file))
        .sorted(Comparator.comparingLong(AddFile::modificationTime))
        .toList();
  }

  /** Returns the cubes of the present columns that may still grow, smallest first. */
  private List<List<AddFile>> unfinished(Collection<AddFile> files) {
    return files.stream()
        .filter(present::holds)
        .collect(Collectors.groupingBy(file -> Objects.requireNonNull(ZCube.idOf(file))))
        .values()
        .stream()
        .filter(cube -> bytes(cube) < finishedBytes)
        .sorted(Comparator.comparingLong(CubePlanner::rows))
        .toList();
  }

  private static long rows(List<AddFile> files) {
    return files.stream().mapToLong(Bins::liveRows).sum();
  }

  private static long bytes(List<AddFile> files) {
    return files.stream().mapToLong(Bins::liveBytes).sum();
  }
}
