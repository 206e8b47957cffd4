package dev.flinkdelta.table.internal.flink;

import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.StateRecoveryOptions;

/**
 * Tells which refresh of a materialized table is being planned. The SQL gateway runs each as an
 * ordinary INSERT, and only the job's name says what it is.
 */
public final class RefreshJobs {
  private RefreshJobs() {}

  public static boolean isScheduled(ReadableConfig job) {
    return isNamed(job, "_periodic_refresh_job");
  }

  public static boolean isContinuous(ReadableConfig job) {
    return isNamed(job, "_continuous_refresh_job");
  }

  public static boolean hasState(ReadableConfig job) {
    return job.getOptional(StateRecoveryOptions.SAVEPOINT_PATH).isPresent();
  }

  private static boolean isNamed(ReadableConfig job, String suffix) {
    return job.getOptional(PipelineOptions.NAME)
        .filter(name -> name.startsWith("Materialized_table_") && name.endsWith(suffix))
        .isPresent();
  }
}
