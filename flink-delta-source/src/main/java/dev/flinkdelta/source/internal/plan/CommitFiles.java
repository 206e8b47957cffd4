package dev.flinkdelta.source.internal.plan;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.rows.internal.partition.PartitionExpiry;
import dev.flinkdelta.source.internal.spec.ReadOptions;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import dev.flinkdelta.source.internal.split.RowSelection;
import dev.flinkdelta.source.internal.split.RowSelection.Kind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;

/** Decides which rows of which files a scan reads for a commit. */
final class CommitFiles {
  /**
   * Some rows of a file.
   *
   * @param file an action whose statistics, if it has any, cover those rows
   */
  record Part(FileAction file, RowSelection rows) {}

  private final ScanSpec spec;

  CommitFiles(ScanSpec spec) {
    this.spec = spec;
  }

  List<Part> of(Commit commit) {
    if (PartitionExpiry.isExpiry(commit) && spec.options().ignoresExpiry()) {
      return List.of();
    } else if (spec.options().mode() == ReadOptions.Mode.APPENDS) {
      return appends(commit);
    }
    List<ChangeFile> changeFiles = commit.all(ChangeFile.class);
    if (!changeFiles.isEmpty()) {
      RowSelection all = new RowSelection(Kind.CHANGE_DATA, null, null);
      return changeFiles.stream().map(file -> new Part(file, all)).toList();
    }
    return commit.isMergeOfNothing() ? List.of() : completed(differences(commit), commit);
  }

  private List<Part> appends(Commit commit) {
    List<Part> parts = differences(commit);
    List<Part> added = parts.stream().filter(part -> part.rows().kind() == Kind.ADDED).toList();
    if (commit.all(RemoveFile.class).stream().noneMatch(RemoveFile::dataChange)) {
      return added;
    }
    Configuration config = spec.options().config();
    boolean onlyDeletes = added.stream().allMatch(part -> part.rows().only() != null);
    if (config.get(DeltaOptions.SKIP_CHANGE_COMMITS)) {
      return List.of();
    } else if (config.get(DeltaOptions.IGNORE_CHANGES)
        || (onlyDeletes && config.get(DeltaOptions.IGNORE_DELETES))) {
      return added;
    }
    throw new DeltaException(
        "Cannot read "
            + spec.table()
            + " as a stream of appends: "
            + commit
            + (onlyDeletes ? " deletes rows" : " changes rows")
            + ". Read it with 'scan.changelog' or 'readChangeFeed', or set '"
            + (onlyDeletes ? "ignoreDeletes" : "ignoreChanges")
            + "' or 'skipChangeCommits' to 'true'.");
  }

  /** A file that is both removed and added has changed by the difference of its vectors. */
  private static List<Part> differences(Commit commit) {
    Map<String, RemoveFile> removed = new LinkedHashMap<>();
    Map<String, AddFile> added = new LinkedHashMap<>();
    commit.all(RemoveFile.class).stream()
        .filter(RemoveFile::dataChange)
        .forEach(remove -> removed.put(remove.path(), remove));
    commit.all(AddFile.class).stream()
        .filter(AddFile::dataChange)
        .forEach(add -> added.put(add.path(), add));
    List<Part> parts = new ArrayList<>();
    for (AddFile add : added.values()) {
      RemoveFile remove = removed.remove(add.path());
      DeletionVector after = add.deletionVector();
      if (remove == null) {
        parts.add(new Part(add, new RowSelection(Kind.ADDED, null, after)));
        continue;
      }
      DeletionVector before = remove.deletionVector();
      if (after != null) {
        // Another writer's new statistics need not cover the rows that have just been deleted. We
        // keep a file's bounds, and leave them out of the remove.
        AddFile covering =
            commit.info().isOurs() && !copiesActions(commit) ? add : add.withStats(remove.stats());
        parts.add(new Part(covering, new RowSelection(Kind.REMOVED, after, before)));
      }
      if (before != null) {
        parts.add(new Part(add, new RowSelection(Kind.ADDED, before, after)));
      }
    }
    for (RemoveFile remove : removed.values()) {
      parts.add(new Part(remove, new RowSelection(Kind.REMOVED, null, remove.deletionVector())));
    }
    return parts;
  }

  /** These take their statistics from another version or table, which anyone may have written. */
  private static boolean copiesActions(Commit commit) {
    String operation = commit.info().operation();
    return "RESTORE".equals(operation) || "CLONE".equals(operation);
  }

  /**
   * Fills in the size and partition values that old writers leave out of a remove, from the version
   * before the commit.
   */
  private List<Part> completed(List<Part> parts, Commit commit) {
    Map<String, Part> bare = new LinkedHashMap<>();
    List<Part> complete = new ArrayList<>();
    for (Part part : parts) {
      if (part.file().size() < 0) {
        bare.put(part.file().path(), part);
      } else {
        complete.add(part);
      }
    }
    if (!bare.isEmpty() && commit.version() > 0) {
      spec.table()
          .log()
          .snapshotAt(commit.version() - 1)
          .files()
          .mapNonNull(add -> bare.containsKey(add.path()) ? new Part(add, removal(add)) : null)
          .drain(complete::add);
    }
    return complete;
  }

  private static RowSelection removal(AddFile file) {
    return new RowSelection(Kind.REMOVED, null, file.deletionVector());
  }
}
