package dev.flinkdelta.table.internal.maintenance;

import dev.flinkdelta.core.ConcurrentDeleteReadException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.schema.ClusterBy;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.rows.internal.compact.CubePlanner;
import dev.flinkdelta.rows.internal.compact.Rewrite;
import dev.flinkdelta.rows.internal.compact.ZCube;
import dev.flinkdelta.table.internal.session.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** OPTIMIZE on a clustered table. */
final class ClusteringRun {
  private static final Logger LOG = LoggerFactory.getLogger(ClusteringRun.class);
  private static final int MAX_ROUNDS = 5;

  /** A clustered file is copied once more than one in this many of its rows is deleted. */
  private static final int DELETED_SHARE = 20;

  private final Session session;
  private final RewriteCommits commits;
  private final boolean full;

  ClusteringRun(Session session, RewriteCommits commits, boolean full) {
    this.session = session;
    this.commits = commits;
    this.full = full;
  }

  /**
   * A stream's own compaction may replace some of the newest files meanwhile. Without deletion
   * vectors that spoils the whole new cube, so the work is planned again for the files that remain.
   */
  void run(Snapshot start) {
    Snapshot snapshot = start;
    List<AddFile> files = start.files().toList();
    Set<String> first = files.stream().map(AddFile::path).collect(Collectors.toSet());
    for (int round = 1; ; round++) {
      List<Rewrite> rewrites = rewrite(snapshot, files);
      try {
        if (!rewrites.isEmpty()) {
          commits.commit(snapshot, rewrites);
        }
        return;
      } catch (ConcurrentDeleteReadException e) {
        if (round == MAX_ROUNDS) {
          throw e;
        }
        LOG.info("An OPTIMIZE gave way to another writer, and starts again: {}", e.getMessage());
      }
      snapshot = start.log().advance(snapshot);
      files = RewriteCommits.files(snapshot, file -> first.contains(file.path()));
    }
  }

  private List<Rewrite> rewrite(Snapshot snapshot, List<AddFile> files) {
    Metadata metadata = snapshot.metadata();
    List<ColumnPath> columns = ClusterBy.columns(metadata);
    if (columns.isEmpty()) {
      // Another writer has ended the clustering since the first round.
      return List.of();
    }
    List<List<AddFile>> cubes =
        full ? CubePlanner.full(metadata, files) : CubePlanner.incremental(metadata, files);
    List<List<AddFile>> copies = CubePlanner.copies(files, cubes, this::isWorn);
    List<Rewrite> rewrites = new ArrayList<>();
    if (!cubes.isEmpty()) {
      ZCube cube = new ZCube(metadata);
      for (Rewrite rewrite : ZOrderJob.run(session, snapshot, columns, cubes)) {
        rewrites.add(cube.mark(rewrite.withKeyRange()));
      }
    }
    if (!copies.isEmpty()) {
      rewrites.addAll(CompactionJob.run(session, "OPTIMIZE", snapshot, metadata, copies));
    }
    return rewrites;
  }

  private boolean isWorn(AddFile file) {
    return file.deletedRecords() > (full ? 0 : file.numRecords().orElse(0) / DELETED_SHARE);
  }
}
