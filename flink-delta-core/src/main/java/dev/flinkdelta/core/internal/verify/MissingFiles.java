package dev.flinkdelta.core.internal.verify;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.dv.DeletionVectors;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.ParallelCalls;
import dev.flinkdelta.core.internal.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the data files and deletion vectors that a store says it does not have. Any other answer,
 * or none, is a failure and never a missing file.
 */
public final class MissingFiles {
  /** From this many files in a folder on, one listing is cheaper than asking for each. */
  private static final int WORTH_A_LISTING = 16;

  /**
   * A live file that cannot be read.
   *
   * @param vector the file of its deletion vector, if it has one outside the log
   */
  public record Loss(
      AddFile file,
      Location data,
      boolean dataMissing,
      @Nullable Location vector,
      boolean vectorMissing) {
    /** Returns the data file if that is missing, and else the vector. */
    public Location missing() {
      return dataMissing ? data : Objects.requireNonNull(vector);
    }
  }

  private MissingFiles() {}

  /** Returns the losses among some files of a table, by path. */
  public static List<Loss> among(TableRef table, List<AddFile> files) {
    Map<Location, Set<Location>> byFolder = new HashMap<>();
    for (AddFile file : files) {
      Stream.concat(Stream.of(table.root().resolve(file.path())), vector(table, file).stream())
          .forEach(
              each -> byFolder.computeIfAbsent(each.parent(), key -> new HashSet<>()).add(each));
    }
    Set<Location> missing = absent(table, byFolder);
    List<Loss> losses = new ArrayList<>();
    for (AddFile file : files) {
      Location data = table.root().resolve(file.path());
      Location vector = vector(table, file).orElse(null);
      if (missing.contains(data) || missing.contains(vector)) {
        losses.add(new Loss(file, data, missing.contains(data), vector, missing.contains(vector)));
      }
    }
    losses.sort(Comparator.comparing(loss -> loss.data().toString()));
    return losses;
  }

  /**
   * Refuses to trust the absence of a file outside the table, as in a shallow clone, if nothing
   * around it can be seen either. A disk that is not mounted, or a bucket of another account, looks
   * the same.
   */
  public static void requireVisibleSurroundings(TableRef table, List<Loss> losses) {
    Set<Location> checked = new HashSet<>();
    for (Loss loss : losses) {
      Location file = loss.missing();
      try {
        if (table.root().relativize(file).isEmpty()
            && checked.add(file.parent())
            && !isVisible(table.storage(), file.parent())) {
          throw new DeltaException(
              "Cannot repair %s: it has files in %s, and that folder is empty or gone, with no table above it. Its store may only be out of reach, so nothing was changed. Bring the folder back, or if it is gone for good, clone or fill this table again."
                  .formatted(table, file.parent()));
        }
      } catch (IOException e) {
        throw unanswered(table, e);
      }
    }
  }

  static DeltaException unanswered(TableRef table, IOException cause) {
    return new DeltaException(
        "Cannot check the files of %s: the store failed to answer (%s). That says nothing about the files, and nothing was changed. Check the store, then try again."
            .formatted(table, cause),
        cause);
  }

  private static Set<Location> absent(TableRef table, Map<Location, Set<Location>> byFolder) {
    Storage storage = table.storage();
    try {
      List<Location> unlisted =
          ParallelCalls.map(
                  table.root(),
                  byFolder.entrySet(),
                  folder -> {
                    Set<Location> files = folder.getValue();
                    if (files.size() >= WORTH_A_LISTING) {
                      storage
                          .list(folder.getKey())
                          .forEach(entry -> files.remove(entry.location()));
                    }
                    return files;
                  })
              .stream()
              .flatMap(Set::stream)
              .toList();
      // A listing can lack a file that exists, so only the answer about the file itself counts.
      return ParallelCalls.map(
              table.root(),
              unlisted,
              file -> storage.stat(file).isEmpty() ? Optional.of(file) : Optional.<Location>empty())
          .stream()
          .flatMap(Optional::stream)
          .collect(Collectors.toCollection(HashSet::new));
    } catch (IOException e) {
      throw unanswered(table, e);
    }
  }

  private static boolean isVisible(Storage storage, Location folder) throws IOException {
    boolean visible = !storage.list(folder).isEmpty();
    for (Location above = folder.parent();
        !visible && !above.path().isEmpty();
        above = above.parent()) {
      visible = storage.stat(above.child(DeltaLog.FOLDER)).isPresent();
    }
    return visible;
  }

  private static Optional<Location> vector(TableRef table, AddFile file) {
    return Optional.ofNullable(file.deletionVector())
        .flatMap(vector -> DeletionVectors.location(table.root(), vector));
  }
}
