package dev.flinkdelta.table.internal.maintenance;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.vacuum.Vacuum;
import dev.flinkdelta.core.internal.vacuum.VacuumPlan;
import dev.flinkdelta.core.internal.vacuum.VacuumReport;
import dev.flinkdelta.table.internal.definition.TypeSyntax;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.RowsResult;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * VACUUM as a job.
 *
 * @param retention null for the table's own
 * @param force whether a retention shorter than the table's is allowed
 * @param lite whether to leave the files that the log does not name
 */
public record VacuumCommand(
    @Nullable Duration retention, boolean force, boolean dryRun, boolean lite) {
  /** One row for the table; in a dry run, one for each file, with the totals repeated. */
  public static final String RESULT_TYPE =
      "ROW<path STRING, num_deleted_files BIGINT, num_deleted_bytes BIGINT,"
          + " num_files_after BIGINT, num_bytes_after BIGINT>";

  /** Spark's way to say FORCE, so that scripts written for it work. */
  private static final ConfigOption<Boolean> RETENTION_CHECK =
      ConfigOptions.key("spark.databricks.delta.retentionDurationCheck.enabled")
          .booleanType()
          .defaultValue(true)
          .withFallbackKeys("delta.retentionDurationCheck.enabled");

  private static final double MAX_HOURS = 1e9;

  public VacuumCommand(@Nullable Duration retention, boolean force, boolean dryRun) {
    this(retention, force, dryRun, false);
  }

  /** Converts a retention as users give it. */
  public static Duration hours(double hours) {
    if (!(hours >= 0 && hours <= MAX_HOURS)) {
      throw new DeltaException(
          "Cannot retain " + hours + " hours. Give a number from 0 to " + (long) MAX_HOURS + ".");
    }
    return Duration.ofMillis(Math.round(hours * Duration.ofHours(1).toMillis()));
  }

  public TableResult execute(Session session, TableRef table) {
    return RowsResult.of(TypeSyntax.parse(RESULT_TYPE), run(session, table));
  }

  /** Returns rows of {@link #RESULT_TYPE}. */
  public List<Row> run(Session session, TableRef table) {
    VacuumPlan full =
        VacuumPlan.of(table.log(), retention, force || !session.config().get(RETENTION_CHECK));
    VacuumPlan plan = lite ? full.asLite() : full;
    if (dryRun) {
      VacuumReport report = VacuumJob.run(session, plan, true);
      return report.listed().stream().map(file -> row(file.location().toString(), report)).toList();
    }
    Vacuum.recordStart(plan);
    VacuumReport report = VacuumJob.run(session, plan, false);
    Vacuum.recordEnd(plan, report);
    return List.of(row(table.toString(), report));
  }

  private static Row row(String path, VacuumReport report) {
    Map<String, Long> metrics = report.metrics();
    return Row.of(
        path,
        report.filesDeleted(),
        report.bytesDeleted(),
        metrics.get("numFilesAfter"),
        metrics.get("numBytesAfter"));
  }
}
