package dev.flinkdelta.table.internal.maintenance;

import dev.flinkdelta.core.ConcurrentDeleteReadException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.log.UpkeepKind;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.rows.internal.compact.Bins;
import dev.flinkdelta.rows.internal.compact.Rewrite;
import dev.flinkdelta.table.internal.definition.TypeSyntax;
import dev.flinkdelta.table.internal.session.Session;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** OPTIMIZE: packs small files, or rewrites partitions in Z-order. It changes no row. */
public final class Optimize {
  /** The version is NULL if there was nothing to do. */
  public static final String RESULT_TYPE =
      "ROW<path STRING, version BIGINT, num_removed_files BIGINT, num_added_files BIGINT,"
          + " num_removed_bytes BIGINT, num_added_bytes BIGINT>";

  public static final DataType RESULT = TypeSyntax.parse(RESULT_TYPE);

  private final Session session;
  private final Snapshot start;
  private final RewriteCommits commits;

  private Optimize(
      Session session, Snapshot start, @Nullable String where, List<ColumnPath> zOrder) {
    this.session = session;
    this.start = start;
    commits =
        new RewriteCommits(
            start.table(),
            "OPTIMIZE",
            where,
            Map.of(
                "zOrderBy",
                jsonList(zOrder.stream().map(c -> String.join(".", c.names())).toList()),
                "auto",
                "false"));
  }

  /**
   * Runs the job, commits, and returns a row of {@link #RESULT}.
   *
   * @param where a condition on partition columns
   * @param zOrderBy the columns to cluster by, or none to only pack files
   */
  public static Row run(
      Session session, TableRef table, @Nullable String where, List<ColumnPath> zOrderBy) {
    UpkeepKind.OPTIMIZE.checkPermittedOn(table);
    Snapshot snapshot = table.log().latest();
    snapshot.checkWritable();
    Predicate<AddFile> chosen = PartitionChoice.of(snapshot, where, session);
    Optimize optimize = new Optimize(session, snapshot, where, zOrderBy);
    if (zOrderBy.isEmpty()) {
      optimize.pack(chosen);
    } else {
      optimize.cluster(chosen, new ZOrderPlan(snapshot, zOrderBy));
    }
    return optimize.commits.result();
  }

  /**
   * Tiny files are mostly footer, so a full bin of them can give a file that is still small.
   * Further rounds merge those, but leave out what others wrote meanwhile, so that they end.
   */
  private void pack(Predicate<AddFile> chosen) {
    long target = TableProperties.TARGET_FILE_SIZE.get(start.metadata());
    List<AddFile> files =
        files(start, chosen.and(file -> file.size() < target || file.deletedRecords() > 0));
    Set<String> first = new HashSet<>();
    files.forEach(file -> first.add(file.path()));
    Snapshot snapshot = start;
    List<List<AddFile>> bins = Bins.all(files, target);
    while (!bins.isEmpty()) {
      commit(snapshot, CompactionJob.run(session, "OPTIMIZE", snapshot, snapshot.metadata(), bins));
      snapshot = start.log().advance(snapshot);
      files = files(snapshot, file -> first.contains(file.path()) || commits.hasAdded(file));
      bins = Bins.all(files, target).stream().filter(bin -> bin.size() > 1).toList();
    }
  }

  private void cluster(Predicate<AddFile> chosen, ZOrderPlan plan) {
    List<List<AddFile>> partitions = plan.partitions(files(start, chosen));
    if (!partitions.isEmpty()) {
      commit(start, ZOrderJob.run(session, start, plan, partitions));
    }
  }

  private void commit(Snapshot read, List<Rewrite> rewrites) {
    try {
      commits.commit(read, rewrites);
    } catch (ConcurrentDeleteReadException conflict) {
      Set<String> inputs = new HashSet<>();
      rewrites.forEach(rewrite -> rewrite.inputs().forEach(file -> inputs.add(file.path())));
      if (files(read.log().advance(read), file -> inputs.contains(file.path())).isEmpty()) {
        // Upserts or another compaction have replaced every file, so nothing is left to do.
        return;
      }
      throw conflict;
    }
  }

  private static List<AddFile> files(Snapshot snapshot, Predicate<AddFile> wanted) {
    return snapshot.files().mapNonNull(file -> wanted.test(file) ? file : null).toList();
  }

  private static String jsonList(List<String> items) {
    return Json.write(Json.MAPPER.valueToTree(items));
  }
}
