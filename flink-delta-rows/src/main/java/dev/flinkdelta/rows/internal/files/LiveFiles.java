package dev.flinkdelta.rows.internal.files;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.FileKey;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import dev.flinkdelta.format.internal.write.ScratchFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Some of a table's files, kept current by reading each new commit once.
 *
 * <p>A file that may have regained rows, as through RESTORE, counts as removed and added again. So
 * a {@link LiveFile} only ever loses rows, and what was found in it once need not be sought again.
 *
 * <p>Statistics would fill the heap on a large table, so only the number of rows is kept of them.
 */
public final class LiveFiles {
  /** Operations that add only new files, and otherwise only grow deletion vectors. */
  private static final Set<String> FORWARD_ONLY =
      Set.of("STREAMING UPDATE", "WRITE", "MERGE", "UPDATE", "DELETE", "OPTIMIZE", "REORG");

  private static final Listener NOBODY = new Listener() {};

  /** Hears of files as they come and go. */
  public interface Listener {
    /** Comes before the changes of a commit. A reload from a snapshot reports no commits. */
    default void reached(Commit commit) {}

    default void added(LiveFile file) {}

    /** Comes after a new file was added, and before those that it was copied from are removed. */
    default void moved(List<RowMove> intoOneFile) {}

    default void removed(LiveFile file) {}
  }

  private final DeltaLog log;
  private final Predicate<AddFile> wanted;
  private final Map<String, LiveFile> files = new LinkedHashMap<>();
  private final @Nullable FileChannel statistics;
  private long version = -1;

  /** Starts with no version. The first advance loads a whole snapshot. */
  public LiveFiles(DeltaLog log, Predicate<AddFile> wanted) {
    this(log, wanted, null);
  }

  /**
   * Follows files that a commit may add again with a new deletion vector.
   *
   * @param statistics a temporary file for the statistics of a snapshot's files. Those of later
   *     commits stay on the heap.
   */
  public LiveFiles(DeltaLog log, Predicate<AddFile> wanted, @Nullable FileChannel statistics) {
    this.log = log;
    this.wanted = wanted;
    this.statistics = statistics;
  }

  /** Follows only the given files of a version. */
  public static LiveFiles following(Snapshot snapshot, Collection<AddFile> known) {
    Set<String> paths = new HashSet<>();
    LiveFiles live =
        new LiveFiles(
            snapshot.log(),
            file -> paths.contains(FileKey.canonicalPath(snapshot.table().root(), file.path())));
    live.version = snapshot.version();
    for (AddFile file : known) {
      paths.add(live.pathOf(file));
      live.add(file, snapshot.version(), false, NOBODY);
    }
    return live;
  }

  public @Nullable LiveFile get(String canonicalPath) {
    return files.get(canonicalPath);
  }

  public Collection<LiveFile> all() {
    return files.values();
  }

  public String pathOf(FileAction file) {
    return FileKey.canonicalPath(log.table().root(), file.path());
  }

  public void advanceTo(Snapshot target) {
    advanceTo(target, NOBODY);
  }

  /**
   * Moves on to a version that is not older than the last. After a failure, the next call finishes
   * the commit that failed, and reports it and its moves again.
   */
  public void advanceTo(Snapshot target, Listener listener) {
    if (!follow(target, listener)) {
      reload(target, listener);
    }
  }

  /** Does the same commit by commit, and returns false if it stops at one that is gone. */
  public boolean follow(Snapshot target, Listener listener) {
    while (version < target.version()) {
      Optional<Commit> next = version < 0 ? Optional.empty() : log.commitIfPresent(version + 1);
      if (next.isEmpty()) {
        return false;
      }
      apply(next.get(), listener);
    }
    return true;
  }

  private void reload(Snapshot target, Listener listener) {
    // If loading fails midway, the next call starts over.
    version = -1;
    files.values().forEach(listener::removed);
    files.clear();
    Map<Map<String, @Nullable String>, Map<String, @Nullable String>> partitions = new HashMap<>();
    try (CloseableIterator<AddFile> all = target.files()) {
      all.forEachRemaining(
          file -> {
            if (wanted.test(file)) {
              AddFile slim =
                  slim(file, partitions.computeIfAbsent(file.partitionValues(), same -> same));
              LiveFile live = new LiveFile(pathOf(slim).intern(), slim, target.version(), false);
              live.update(slim, spill(file.stats()));
              put(live, listener);
            }
          });
    }
    version = target.version();
  }

  private void apply(Commit commit, Listener listener) {
    listener.reached(commit);
    boolean forwardOnly =
        FORWARD_ONLY.contains(Objects.requireNonNullElse(commit.info().operation(), ""));
    List<AddFile> adds = commit.all(AddFile.class);
    Set<String> kept = new HashSet<>();
    for (AddFile file : adds) {
      kept.add(pathOf(file));
      LiveFile known = files.get(pathOf(file));
      if (known == null) {
        add(file, commit.version(), forwardOnly, listener);
      } else if (Objects.equals(file.deletionVector(), known.add().deletionVector())
          || (forwardOnly && file.deletedRecords() > known.add().deletedRecords())) {
        known.update(toKeep(file), null);
      } else {
        files.remove(known.path());
        listener.removed(known);
        add(file, commit.version(), false, listener);
      }
    }
    if (commit.info().isOurs()) {
      RowMove.in(commit, path -> files.get(FileKey.canonicalPath(log.table().root(), path)))
          .forEach(listener::moved);
    }
    for (RemoveFile file : commit.all(RemoveFile.class)) {
      LiveFile known = files.get(pathOf(file));
      // The log identifies a file by its path and its deletion vector, so a remove that names
      // another vector does not apply to this file.
      if (known != null
          && !kept.contains(known.path())
          && FileKey.of(log.table().root(), file)
              .equals(FileKey.of(log.table().root(), known.add()))) {
        files.remove(known.path());
        listener.removed(known);
      }
    }
    // Last, so that a commit that fails midway is applied again. Each step above can be repeated.
    version = commit.version();
  }

  private void add(AddFile file, long since, boolean fresh, Listener listener) {
    if (wanted.test(file)) {
      put(new LiveFile(pathOf(file), toKeep(file), since, fresh), listener);
    }
  }

  private void put(LiveFile file, Listener listener) {
    files.put(file.path(), file);
    listener.added(file);
  }

  private AddFile toKeep(AddFile file) {
    return statistics != null ? file : slim(file, file.partitionValues());
  }

  /** The texts are interned, because all writers in a process may hold the same files. */
  private static AddFile slim(AddFile file, Map<String, @Nullable String> partition) {
    OptionalLong rows = file.numRecords();
    String stats = rows.isPresent() ? ("{\"numRecords\":" + rows.getAsLong() + "}").intern() : null;
    return new AddFile(
        file.path().intern(),
        partition,
        file.size(),
        file.modificationTime(),
        file.dataChange(),
        stats,
        file.tags(),
        file.deletionVector(),
        file.baseRowId(),
        file.defaultRowCommitVersion(),
        file.clusteringProvider());
  }

  private LiveFile.@Nullable SpilledStats spill(@Nullable String stats) {
    if (statistics == null || stats == null) {
      return null;
    }
    byte[] bytes = stats.getBytes(StandardCharsets.UTF_8);
    try {
      long end = statistics.size();
      ScratchFiles.write(statistics, end, ByteBuffer.wrap(bytes));
      return new LiveFile.SpilledStats(statistics, end, bytes.length);
    } catch (IOException e) {
      throw new UncheckedIOException(
          "Cannot list the files of " + log.table() + " in a temporary file", e);
    }
  }
}
