package dev.flinkdelta.core.internal.txn;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.UniFormHook;
import dev.flinkdelta.core.internal.schema.IcebergCompat;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks the files of a commit to a table that Iceberg must be able to read. */
final class IcebergRules {
  private IcebergRules() {}

  /**
   * Returns the cause and the remedy if the commit must not be made.
   *
   * @param metadata the table's after the commit
   */
  static Optional<String> refusal(
      @Nullable Snapshot base, Metadata metadata, List<Action> actions) {
    boolean showsInIceberg =
        base == null
            || !base.metadata().equals(metadata)
            || actions.stream().anyMatch(FileAction.class::isInstance);
    Optional<String> missingJar =
        showsInIceberg ? UniFormHook.missingFor(metadata) : Optional.empty();
    if (missingJar.isPresent() || !IcebergCompat.isEnabled(metadata)) {
      return missingJar;
    }
    return actions.stream()
        .flatMap(
            action ->
                action instanceof AddFile add ? IcebergCompat.fault(add).stream() : Stream.empty())
        .findFirst()
        .or(() -> faultOfOlderFiles(base, metadata, actions))
        .map(
            fault ->
                "Iceberg must be able to read it, but " + fault + ". " + IcebergCompat.UPGRADE);
  }

  /** Reads the list of files only in the commit that turns UniForm on. */
  private static Optional<String> faultOfOlderFiles(
      @Nullable Snapshot base, Metadata metadata, List<Action> actions) {
    if (!IcebergCompat.asksForMetadata(metadata)
        || (base != null && IcebergCompat.asksForMetadata(base.metadata()))) {
      return Optional.empty();
    }
    boolean needsTags = IcebergCompat.needsTaggedFiles(metadata);
    Set<String> replaced = new HashSet<>();
    Optional<String> fault = Optional.empty();
    for (Action action : actions) {
      if (action instanceof FileAction file) {
        replaced.add(file.path());
      }
      // A clone adds files that are older than its table.
      if (action instanceof AddFile add && fault.isEmpty()) {
        fault = fault(add, needsTags);
      }
    }
    if (base != null) {
      try (CloseableIterator<AddFile> files = base.files()) {
        while (fault.isEmpty() && files.hasNext()) {
          AddFile file = files.next();
          fault = replaced.contains(file.path()) ? Optional.empty() : fault(file, needsTags);
        }
      }
    }
    return fault;
  }

  private static Optional<String> fault(AddFile file, boolean needsTag) {
    return needsTag && !IcebergCompat.isTagged(file)
        ? Optional.of(file.path() + " has no ids for its lists and maps")
        : IcebergCompat.fault(file);
  }
}
