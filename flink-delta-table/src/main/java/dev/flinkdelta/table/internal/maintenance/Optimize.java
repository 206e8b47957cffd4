package dev.flinkdelta.table.internal.maintenance;

import static dev.flinkdelta.table.internal.maintenance.RewriteCommits.files;

import dev.flinkdelta.core.ConcurrentDeleteReadException;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.log.UpkeepKind;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.schema.ClusterBy;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.rows.internal.compact.Bins;
import dev.flinkdelta.rows.internal.compact.Rewrite;
import dev.flinkdelta.rows.internal.compact.ZCube;
import dev.flinkdelta.table.internal.definition.TypeSyntax;
import dev.flinkdelta.table.internal.session.Session;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * OPTIMIZE: packs small files, clusters a clustered table, or rewrites partitions in Z-order. It
 * changes no row.
 */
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
      Session session,
      TableRef table,
      @Nullable String where,
      List<ColumnPath> zOrder,
      boolean full) {
    UpkeepKind.OPTIMIZE.checkPermittedOn(table);
    this.session = session;
    start = table.log().latest();
    start.checkWritable();
    Map<String, String> parameters = new HashMap<>();
    parameters.put(
        "zOrderBy", Json.write(Json.array(zOrder.stream().map(ColumnPath::toString).toList())));
    parameters.put("clusterBy", new ZCube(start.metadata()).columns());
    parameters.put("auto", "false");
    if (isClustered()) {
      parameters.put("isFull", String.valueOf(full));
      if (where != null) {
        throw new DeltaException(
            "Cannot optimize %s by a condition: a clustered table has no partitions. Leave out WHERE."
                .formatted(table));
      }
    }
    commits = new RewriteCommits(table, "OPTIMIZE", where, parameters);
  }

  /**
   * Runs the job, commits, and returns a row of {@link #RESULT}.
   *
   * @param where a condition on partition columns
   * @param zOrderBy the columns of a Z-order, or none to pack files or follow the table's CLUSTER
   *     BY
   */
  public static Row run(
      Session session, TableRef table, @Nullable String where, List<ColumnPath> zOrderBy) {
    Optimize optimize = new Optimize(session, table, where, zOrderBy, false);
    Predicate<AddFile> chosen = PartitionChoice.of(optimize.start, where, session);
    if (!zOrderBy.isEmpty()) {
      optimize.zOrder(chosen, new ZOrderPlan(optimize.start, zOrderBy));
    } else if (optimize.isClustered()) {
      new ClusteringRun(session, optimize.commits, false).run(optimize.start);
    } else {
      optimize.pack(chosen);
    }
    return optimize.commits.result();
  }

  /** Runs OPTIMIZE FULL, which also rewrites the files that are clustered already. */
  public static Row runFull(Session session, TableRef table, @Nullable String where) {
    Optimize optimize = new Optimize(session, table, where, List.of(), true);
    if (!optimize.isClustered()) {
      throw new DeltaException(
          "Cannot run OPTIMIZE FULL on %s: it has no clustering columns. Leave out FULL, or set them with ALTER TABLE ... CLUSTER BY."
              .formatted(table));
    }
    new ClusteringRun(session, optimize.commits, true).run(optimize.start);
    return optimize.commits.result();
  }

  private boolean isClustered() {
    return !ClusterBy.columns(start.metadata()).isEmpty();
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

  private void zOrder(Predicate<AddFile> chosen, ZOrderPlan plan) {
    List<List<AddFile>> partitions = plan.partitions(files(start, chosen));
    if (!partitions.isEmpty()) {
      List<Rewrite> rewrites = ZOrderJob.run(session, start, plan.columns(), partitions);
      commit(start, rewrites.stream().map(rewrite -> rewrite.mapFiles(plan::tag)).toList());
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
}
