package dev.flinkdelta.table;

import static org.apache.flink.table.api.Expressions.$;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.table.internal.command.PointInTime;
import dev.flinkdelta.table.internal.command.Restore;
import dev.flinkdelta.table.internal.dml.Assignment;
import dev.flinkdelta.table.internal.dml.RowChanges;
import dev.flinkdelta.table.internal.dml.Target;
import dev.flinkdelta.table.internal.maintenance.VacuumCommand;
import dev.flinkdelta.table.internal.session.Failures;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.internal.session.PathCatalog;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.RowsResult;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;

/**
 * A Delta table in a {@link TableEnvironment}. It keeps no state: every call sees the table as it
 * is then. A timestamp is text such as {@code 2024-01-15 10:00:00}, in the session's zone unless it
 * names one.
 *
 * <pre>{@code
 * DeltaTable events = DeltaTable.forPath(tableEnv, "/data/events");
 * events.history().execute().print();
 * events.restoreToVersion(3);
 * }</pre>
 */
public final class DeltaTable {
  private final TableEnvironment env;
  private final NamedTable table;

  private DeltaTable(TableEnvironment env, List<String> name) {
    this.env = env;
    this.table = Failures.plainly(() -> NamedTable.resolve(env, name));
  }

  /** Opens the table in a folder, with the {@code fs.*} options of the current Delta catalog. */
  public static DeltaTable forPath(TableEnvironment env, String path) {
    return forPath(env, path, Map.of());
  }

  /** Opens the table in a folder, with {@code fs.*} options such as credentials. */
  public static DeltaTable forPath(TableEnvironment env, String path, Map<String, String> options) {
    return new DeltaTable(env, PathCatalog.nameOf(env, TableRef.of(path, options)));
  }

  /** Opens a table of a Delta catalog, or one declared with {@code 'connector' = 'delta'}. */
  public static DeltaTable forName(TableEnvironment env, String name) {
    return new DeltaTable(env, NamedTable.parseName(name));
  }

  /** Tells whether a folder holds a Delta table. */
  public static boolean isDeltaTable(TableEnvironment env, String path) {
    return PathCatalog.locate(env, path).log().exists();
  }

  /** Starts to describe a table that is created unless it exists. */
  public static DeltaTableBuilder createIfNotExists(TableEnvironment env) {
    return new DeltaTableBuilder(env);
  }

  /** Returns the table's rows, with the schema in its log. */
  public Table toTable() {
    return read("");
  }

  /** Returns the rows at a version, with the schema of that version. */
  public Table toTable(long version) {
    return read("@v" + table.log().snapshotAt(version).version());
  }

  /** Returns the rows at the version that was current at a time. */
  public Table toTable(String timestamp) {
    return toTable(at(timestamp).versionIn(table.log()));
  }

  /** Returns the commits that the log still has, newest first, as {@code t$history} does. */
  public Table history() {
    return read("$history");
  }

  /** Returns the newest commits. */
  public Table history(int limit) {
    long version = table.latest().version();
    return read("@v" + version + "$history").where($("version").isGreater(version - limit));
  }

  /** Returns one row about the table, as {@code t$detail} does. */
  public Table detail() {
    return read("$detail");
  }

  /** Deletes every row, and returns one row with their count. */
  public TableResult delete() {
    return Failures.plainly(() -> RowChanges.delete(env, target(), null));
  }

  /** Deletes the rows for which a condition in Flink SQL holds. */
  public TableResult delete(String condition) {
    return Failures.plainly(() -> RowChanges.delete(env, target(), condition));
  }

  /** Sets columns of every row to expressions in Flink SQL, and returns the count of rows. */
  public TableResult update(Map<String, String> values) {
    return Failures.plainly(() -> RowChanges.update(env, target(), Assignment.allOf(values), null));
  }

  /** Sets columns of the rows for which a condition holds. */
  public TableResult update(String condition, Map<String, String> values) {
    return Failures.plainly(
        () -> RowChanges.update(env, target(), Assignment.allOf(values), condition));
  }

  /** Starts a MERGE, in whose condition this table is {@code t} and the source is {@code s}. */
  public DeltaMergeBuilder merge(Table source, String condition) {
    return new DeltaMergeBuilder(env, table.name(), source, condition);
  }

  /** Makes a version current again by a new commit, and returns one row of what that changed. */
  public TableResult restoreToVersion(long version) {
    return restore(new PointInTime.Version(version));
  }

  /** Restores the version that was current at a time. */
  public TableResult restoreToTimestamp(String timestamp) {
    return restore(at(timestamp));
  }

  /** Starts to describe a compaction or a Z-order. */
  public DeltaOptimizeBuilder optimize() {
    return new DeltaOptimizeBuilder(Session.of(env), table.ref(), null);
  }

  /** Deletes the files that no version within the table's retention needs, and reports them. */
  public TableResult vacuum() {
    return new VacuumCommand(null, false, false).execute(Session.of(env), table.ref());
  }

  /** Vacuums with a longer retention than the table's. A shorter one is refused. */
  public TableResult vacuum(Duration retention) {
    return new VacuumCommand(retention, false, false).execute(Session.of(env), table.ref());
  }

  @Override
  public String toString() {
    return table.ref().toString();
  }

  private TableResult restore(PointInTime point) {
    return RowsResult.of(Restore.RESULT, List.of(Restore.run(table.ref(), point)));
  }

  private Target target() {
    return Target.of(env, NamedTable.resolve(env, table.name()), Map.of(), "t");
  }

  private PointInTime at(String timestamp) {
    return PointInTime.parse(timestamp, Session.of(env).zone());
  }

  private Table read(String suffix) {
    return Failures.plainly(() -> env.from(table.sqlName(env, suffix)));
  }
}
