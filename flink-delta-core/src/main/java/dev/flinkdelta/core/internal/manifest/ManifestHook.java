package dev.flinkdelta.core.internal.manifest;

import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.PostCommitHook;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.storage.Storage;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.NoSuchFileException;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the manifests current on a table that asks for it, by rewriting those of the partitions
 * that commits have changed.
 *
 * <p>A file in the table's folder records the version that the manifests cover. So the next commit
 * makes up for a writer that crashed between its commit and its manifests, whichever writer that
 * was.
 */
public final class ManifestHook implements PostCommitHook {
  private static final String COVERED = "_flink_manifest_version";

  /** After this many commits, writing every manifest is quicker than reading on. */
  private static final int MAX_COMMITS_READ = 100;

  /**
   * A writer that is still ahead after this many rounds commits so often that it will do the rest.
   */
  private static final int MAX_ROUNDS = 4;

  @Override
  public boolean appliesTo(Snapshot committed) {
    return TableProperties.SYMLINK_MANIFESTS.get(committed.metadata());
  }

  @Override
  public void run(Snapshot committed, Commit commit, long firstPending) throws IOException {
    TableRef table = committed.table();
    long covered = covered(committed);
    if (covered >= committed.version()) {
      return;
    }
    boolean hasManifests =
        covered >= 0 && table.storage().stat(SymlinkManifests.folder(table)).isPresent();
    Snapshot written =
        writeAndCatchUp(committed, hasManifests ? changedAfter(covered, committed) : null);
    String record = written.metadata().id() + " " + written.version();
    table
        .storage()
        .put(
            table.root().child(COVERED),
            Storage.Content.of(record.getBytes(StandardCharsets.UTF_8)));
  }

  /**
   * Writes the manifests of some partitions, or for null of all. That may overwrite what another
   * writer has just written for a newer version, so the newer commits are then covered too.
   *
   * @return the version that the manifests show
   */
  static Snapshot writeAndCatchUp(Snapshot snapshot, @Nullable Set<String> partitions)
      throws IOException {
    Snapshot current = snapshot;
    Set<String> changed = partitions;
    for (int round = 1; changed == null || !changed.isEmpty(); round++) {
      SymlinkManifests.write(current, changed);
      Snapshot newest = round == MAX_ROUNDS ? current : current.log().advance(current);
      changed = changedAfter(current.version(), newest);
      current = newest;
    }
    return current;
  }

  /** Returns the partitions that changed after a version, or null if any may have. */
  private static @Nullable Set<String> changedAfter(long version, Snapshot until) {
    if (until.version() - version > MAX_COMMITS_READ) {
      return null;
    }
    Metadata metadata = until.metadata();
    Set<String> partitions = new HashSet<>();
    for (long next = version + 1; next <= until.version(); next++) {
      Commit commit = until.log().commitIfPresent(next).orElse(null);
      if (commit == null || commit.first(Metadata.class).isPresent()) {
        return null;
      }
      for (FileAction file : commit.all(FileAction.class)) {
        Map<String, @Nullable String> values = file.partitionValues();
        // A remove action need not say which partition it is about.
        if (values == null || values.size() < metadata.partitionColumns().size()) {
          return null;
        }
        partitions.add(SymlinkManifests.partition(metadata, values));
      }
    }
    return partitions;
  }

  /** Returns the version that the manifests cover, or -1 if that is unknown. */
  private static long covered(Snapshot snapshot) throws IOException {
    TableRef table = snapshot.table();
    try {
      String record =
          new String(table.storage().readAll(table.root().child(COVERED)), StandardCharsets.UTF_8);
      // The id tells this table from an earlier one in the same folder.
      Matcher version =
          Pattern.compile(Pattern.quote(snapshot.metadata().id()) + " (\\d{1,18})").matcher(record);
      return version.matches() ? Long.parseLong(version.group(1)) : -1;
    } catch (NoSuchFileException e) {
      return -1;
    }
  }
}
