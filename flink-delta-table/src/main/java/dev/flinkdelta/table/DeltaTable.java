package dev.flinkdelta.table;

import static org.apache.flink.table.api.Expressions.$;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.manifest.SymlinkManifests;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.table.internal.alter.TableEditor;
import dev.flinkdelta.table.internal.clone.CloneCommand;
import dev.flinkdelta.table.internal.clone.CloneSource;
import dev.flinkdelta.table.internal.command.Fsck;
import dev.flinkdelta.table.internal.command.PointInTime;
import dev.flinkdelta.table.internal.command.Restore;
import dev.flinkdelta.table.internal.dml.Assignment;
import dev.flinkdelta.table.internal.dml.TargetTable;
import dev.flinkdelta.table.internal.dml.UpdateAndDelete;
import dev.flinkdelta.table.internal.feature.DropFeature;
import dev.flinkdelta.table.internal.maintenance.VacuumCommand;
import dev.flinkdelta.table.internal.session.Failures;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.internal.session.PathCatalog;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.RowsResult;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Public;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A Delta table in a {@link TableEnvironment}, with methods to read, change and maintain it.
 *
 * <pre>{@code
 * DeltaTable events = DeltaTable.forPath(tableEnv, "/data/events");
 * events.update("kind = 'test'", Map.of("amount", "0"));
 * events.history().execute().print();
 * events.restoreToVersion(3);
 * }</pre>
 *
 * <p>Every call sees the table as it is at that moment. A method that returns a {@link TableResult}
 * has finished its work when it returns. A timestamp is text such as {@code 2024-01-15 10:00:00},
 * in the session's time zone unless it names one.
 */
@Public
public final class DeltaTable {
  private static final Logger LOG = LoggerFactory.getLogger(DeltaTable.class);

  private final TableEnvironment env;
  private final NamedTable table;

  private DeltaTable(TableEnvironment env, List<String> name) {
    this.env = env;
    this.table = Failures.plainly(() -> NamedTable.resolve(env, name));
  }

  /**
   * Opens the table in a folder, with the {@code fs.*} options of the current Delta catalog.
   *
   * @param env the environment that runs the table's queries and jobs
   * @param path the table's folder or URI, such as {@code s3://lake/events}
   * @return the table
   * @throws DeltaException if the folder holds no Delta table
   */
  public static DeltaTable forPath(TableEnvironment env, String path) {
    return forPath(env, path, Map.of());
  }

  /**
   * Opens the table in a folder, with {@code fs.*} options such as credentials.
   *
   * @param env the environment that runs the table's queries and jobs
   * @param path the table's folder or URI, such as {@code s3://lake/events}
   * @param options the {@code fs.*} options of the file system; any other key is reported in the
   *     log, and has no effect
   * @return the table
   * @throws DeltaException if the folder holds no Delta table
   */
  public static DeltaTable forPath(TableEnvironment env, String path, Map<String, String> options) {
    TableRef table = TableRef.of(path, options);
    options.keySet().stream()
        .filter(key -> !table.fsOptions().containsKey(key))
        .forEach(
            key ->
                LOG.warn("'{}' has no effect on {}: forPath takes only fs.* options.", key, table));
    return new DeltaTable(env, PathCatalog.nameOf(env, table));
  }

  /**
   * Opens a table of a Delta catalog, or one declared with {@code 'connector' = 'delta'}.
   *
   * @param env the environment whose catalogs know the name
   * @param name the name as SQL spells it, such as {@code events} or {@code lake.db.events}
   * @return the table
   * @throws DeltaException if the name does not lead to a Delta table
   */
  public static DeltaTable forName(TableEnvironment env, String name) {
    return new DeltaTable(env, NamedTable.parseName(name));
  }

  /**
   * Tells whether a folder holds a Delta table.
   *
   * @param env the environment whose current Delta catalog gives the {@code fs.*} options
   * @param path a folder or URI
   * @return true if the folder has a Delta log, even one that this library cannot read
   */
  public static boolean isDeltaTable(TableEnvironment env, String path) {
    return PathCatalog.locate(env, path).log().exists();
  }

  /**
   * Starts to describe a table that is created unless it exists.
   *
   * @param env the environment whose catalogs get the table
   * @return a builder, which creates nothing before {@link DeltaTableBuilder#execute}
   */
  public static DeltaTableBuilder createIfNotExists(TableEnvironment env) {
    return new DeltaTableBuilder(env);
  }

  /**
   * Starts to describe a column for {@link DeltaTableBuilder#addColumn(DeltaColumnBuilder)}.
   *
   * @param name the column's name
   * @return a builder, which still needs the column's type
   */
  public static DeltaColumnBuilder columnBuilder(String name) {
    return new DeltaColumnBuilder(name);
  }

  /** Returns the table's rows, with the schema in its log. */
  public Table toTable() {
    return read("");
  }

  /**
   * Returns the rows at a version, with the schema of that version.
   *
   * @param version a version that the log still has
   * @return the rows, for use in a query
   * @throws DeltaException if the version does not exist or has been cleaned up
   */
  public Table toTable(long version) {
    return read("@v" + table.log().snapshotAt(version).version());
  }

  /**
   * Returns the rows at the version that was current at a time.
   *
   * @param timestamp a time such as {@code 2024-01-15 10:00:00}
   * @return the rows, with the schema of that version
   * @throws DeltaException if the text is not a time, or the log has no version for it
   */
  public Table toTable(String timestamp) {
    return toTable(at(timestamp).versionIn(table.log()));
  }

  /** Returns the commits that the log still has, newest first, as {@code t$history} does. */
  public Table history() {
    return read("$history");
  }

  /**
   * Returns the newest commits.
   *
   * @param limit the most commits to return
   * @return the same columns as {@link #history()}
   */
  public Table history(int limit) {
    long version = table.latest().version();
    return read("@v" + version + "$history").where($("version").isGreater(version - limit));
  }

  /** Returns one row about the table, as {@code t$detail} does. */
  public Table detail() {
    return read("$detail");
  }

  /**
   * Deletes every row in one commit. Earlier versions stay readable.
   *
   * @return one row with the column {@code num_affected_rows}, which is NULL if the files have no
   *     statistics to count by
   * @throws DeltaException if the table is append-only
   */
  public TableResult delete() {
    return Failures.plainly(() -> UpdateAndDelete.delete(env, target(), null));
  }

  /**
   * Deletes the rows for which a condition holds, in one commit.
   *
   * @param condition a condition in Flink SQL, such as {@code dt < '2024-01-01'}
   * @return one row with the column {@code num_affected_rows}
   * @throws dev.flinkdelta.core.ConcurrentCommitException if another writer's commit conflicts with
   *     this one
   * @throws DeltaException if the table is append-only
   */
  public TableResult delete(String condition) {
    return Failures.plainly(() -> UpdateAndDelete.delete(env, target(), condition));
  }

  /**
   * Updates every row, as {@link #update(String, Map)} does with a condition that always holds.
   *
   * @param values an expression in Flink SQL for each column to set
   * @return one row with the column {@code num_affected_rows}
   */
  public TableResult update(Map<String, String> values) {
    return Failures.plainly(
        () -> UpdateAndDelete.update(env, target(), Assignment.allOf(values), null));
  }

  /**
   * Updates the rows for which a condition holds, in one commit.
   *
   * <pre>{@code
   * orders.update("id = 7", Map.of("status", "'paid'", "total", "total - discount"));
   * }</pre>
   *
   * @param condition a condition in Flink SQL
   * @param values an expression in Flink SQL for each column to set, so a string constant needs its
   *     quotes
   * @return one row with the column {@code num_affected_rows}
   * @throws dev.flinkdelta.core.ConcurrentCommitException if another writer's commit conflicts with
   *     this one
   * @throws DeltaException if no column is set, a new row breaks a constraint, or the table is
   *     append-only
   */
  public TableResult update(String condition, Map<String, String> values) {
    return Failures.plainly(
        () -> UpdateAndDelete.update(env, target(), Assignment.allOf(values), condition));
  }

  /**
   * Starts to describe a MERGE of other rows into this table.
   *
   * @param source the rows to merge, which must be bounded
   * @param condition matches the source's rows with the table's, such as {@code t.id = s.id}. The
   *     table is {@code t} and the source is {@code s}.
   * @return a builder, which changes nothing before {@link DeltaMergeBuilder#execute}
   */
  public DeltaMergeBuilder merge(Table source, String condition) {
    return new DeltaMergeBuilder(env, table.name(), source, condition);
  }

  /**
   * Makes an earlier version current again by a new commit. No data is copied, and the versions in
   * between stay in the history.
   *
   * @param version the version whose rows and schema to bring back
   * @return one row with {@code table_size_after_restore}, {@code num_of_files_after_restore},
   *     {@code num_removed_files}, {@code num_restored_files}, {@code removed_files_size} and
   *     {@code restored_files_size}
   * @throws DeltaException if the log no longer has the version, or VACUUM has deleted its files
   */
  public TableResult restoreToVersion(long version) {
    return restore(new PointInTime.Version(version));
  }

  /**
   * Restores the version that was current at a time, as {@link #restoreToVersion} does.
   *
   * @param timestamp a time such as {@code 2024-01-15 10:00:00}
   * @return the same row as {@link #restoreToVersion}
   * @throws DeltaException if the text is not a time, or its version cannot be restored
   */
  public TableResult restoreToTimestamp(String timestamp) {
    return restore(at(timestamp));
  }

  /**
   * Changes the clustering columns, as {@code ALTER TABLE t CLUSTER BY} does. No file is rewritten.
   *
   * @param columns as for {@link DeltaTableBuilder#clusterBy}, or none to end the clustering
   * @throws DeltaException if the table is partitioned, or cannot be clustered by a column
   */
  public void clusterBy(String... columns) {
    List<ColumnPath> paths = ColumnPath.parseList(String.join(",", columns));
    TableEditor.alter(Session.of(env), table.ref(), editor -> editor.clusterBy(paths));
  }

  /**
   * Starts to describe a load of files, as {@code COPY INTO} does.
   *
   * @param source a file or a folder
   * @param fileFormat {@code csv}, {@code json} or {@code parquet}
   * @return a builder that loads all the files that this table has not loaded yet
   */
  public DeltaCopyBuilder copyInto(String source, String fileFormat) {
    return new DeltaCopyBuilder(Session.of(env), table, source, fileFormat);
  }

  /**
   * Starts to describe a compaction, a clustering or a purge.
   *
   * @return a builder that covers all partitions until it is given a condition
   */
  public DeltaOptimizeBuilder optimize() {
    return new DeltaOptimizeBuilder(Session.of(env), table.ref(), null);
  }

  /**
   * Deletes the files that no version within {@code delta.deletedFileRetentionDuration} needs.
   * Older versions may no longer be readable afterwards.
   *
   * @return one row with {@code path}, {@code num_deleted_files}, {@code num_deleted_bytes}, {@code
   *     num_files_after} and {@code num_bytes_after}
   */
  public TableResult vacuum() {
    return new VacuumCommand(null, false, false).execute(Session.of(env), table.ref());
  }

  /**
   * Does the same as {@link #vacuum()} with another retention than the table's.
   *
   * @param retention how far back versions must stay readable
   * @return the same row as {@link #vacuum()}
   * @throws DeltaException if the retention is shorter than the table's, unless the session sets
   *     {@code spark.databricks.delta.retentionDurationCheck.enabled} to false
   */
  public TableResult vacuum(Duration retention) {
    return new VacuumCommand(retention, false, false).execute(Session.of(env), table.ref());
  }

  /**
   * Clones the table's newest version to a new table, as {@link #clone(String, boolean, boolean,
   * Map)} does.
   *
   * @param target the clone's name as SQL spells it, or its folder
   * @param isShallow whether the clone reads this table's files, and has no copies of them
   * @return the clone
   */
  public DeltaTable clone(String target, boolean isShallow) {
    return clone(target, isShallow, false, Map.of());
  }

  /**
   * Makes a new table with the rows and the definition of this one. A deep clone runs a job.
   *
   * @param target the clone's name as SQL spells it, or its folder
   * @param isShallow whether the clone reads this table's files, and has no copies of them
   * @param replace whether the clone may become the next version of a table that exists
   * @param properties table properties that take the place of this table's
   * @return the clone
   * @throws DeltaException if the target exists and may not be replaced, or a file is missing
   */
  public DeltaTable clone(
      String target, boolean isShallow, boolean replace, Map<String, String> properties) {
    return cloneAt(null, target, isShallow, replace, properties);
  }

  /** Does the same as {@link #clone(String, boolean, boolean, Map)} with an earlier version. */
  public DeltaTable cloneAtVersion(
      long version,
      String target,
      boolean isShallow,
      boolean replace,
      Map<String, String> properties) {
    return cloneAt(new PointInTime.Version(version), target, isShallow, replace, properties);
  }

  /** Does the same as {@link #cloneAtVersion} with the version that was current at a time. */
  public DeltaTable cloneAtTimestamp(
      String timestamp,
      String target,
      boolean isShallow,
      boolean replace,
      Map<String, String> properties) {
    return cloneAt(at(timestamp), target, isShallow, replace, properties);
  }

  /**
   * Takes the data files that are missing from the store out of the table. Their rows are lost.
   *
   * @param dryRun whether only to list them
   * @return a row for each file, with {@code dataFilePath}, {@code dataFileMissing}, {@code
   *     deletionVectorPath} and {@code deletionVectorFileMissing}
   * @throws DeltaException if the store fails to answer, or a deletion vector is missing
   */
  public TableResult fsck(boolean dryRun) {
    return Fsck.execute(Session.of(env), table.ref(), dryRun);
  }

  /**
   * Writes lists of the table's data files, for engines that cannot read its log.
   *
   * @param mode {@code symlink_format_manifest}
   * @throws DeltaException if the table has deletion vectors or column mapping
   */
  public void generate(String mode) {
    SymlinkManifests.generate(table.ref(), mode);
  }

  /**
   * Adds a feature to the table's protocol, without turning on the property that puts it to use.
   *
   * @param featureName as the protocol spells it, such as {@code deletionVectors}
   * @throws DeltaException if this library does not support the feature
   */
  public void addFeatureSupport(String featureName) {
    TableEditor.alter(
        Session.of(env),
        table.ref(),
        editor ->
            editor.setProperties(
                Map.of(TableProperties.FEATURE_PREFIX + featureName, "supported")));
  }

  /**
   * Removes a feature's traces from the table, and lowers its protocol. The history stays.
   *
   * @param featureName as the protocol spells it, such as {@code deletionVectors}
   * @throws DeltaException if the table lacks the feature, or it cannot be dropped
   */
  public void dropFeatureSupport(String featureName) {
    dropFeatureSupport(featureName, false);
  }

  /**
   * Does the same as {@link #dropFeatureSupport(String)}, or as DROP FEATURE with TRUNCATE HISTORY.
   *
   * @param featureName as the protocol spells it, such as {@code deletionVectors}
   * @param truncateHistory whether to delete the versions that used the feature from the log
   * @throws DeltaException also if those versions are too recent to delete. Call it again later.
   */
  public void dropFeatureSupport(String featureName, boolean truncateHistory) {
    DropFeature.run(Session.of(env), table.ref(), featureName, truncateHistory);
  }

  @Override
  public String toString() {
    return table.ref().toString();
  }

  private DeltaTable cloneAt(
      @Nullable PointInTime point,
      String target,
      boolean isShallow,
      boolean replace,
      Map<String, String> properties) {
    List<String> name = NamedTable.parseName(target);
    CloneCommand clone =
        new CloneCommand(
            isShallow,
            replace ? CloneCommand.IfExists.REPLACE : CloneCommand.IfExists.FAIL,
            properties);
    Failures.plainly(() -> clone.execute(env, name, () -> CloneSource.of(table, point)));
    return new DeltaTable(env, name);
  }

  private TableResult restore(PointInTime point) {
    return RowsResult.of(Restore.RESULT, List.of(Restore.run(table.ref(), point)));
  }

  private TargetTable target() {
    return TargetTable.of(env, NamedTable.resolve(env, table.name()), Map.of(), "t");
  }

  private PointInTime at(String timestamp) {
    return PointInTime.parse(timestamp, Session.of(env).zone());
  }

  private Table read(String suffix) {
    return Failures.plainly(() -> env.from(table.sqlName(env, suffix)));
  }
}
