package dev.flinkdelta.rows.internal.partition;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.rows.internal.options.TimeOptions;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;

/**
 * Checks the options about partitions against a table, when it is declared and when it is written.
 */
public final class PartitionRules {
  private PartitionRules() {}

  /** Returns, in sentences, why the table cannot do what the options ask. */
  public static Optional<String> problem(Metadata table, Configuration options) {
    try {
      PartitionCommitPolicy.of(options)
          .filter(PartitionCommitPolicy::byWatermark)
          .ifPresent(
              policy ->
                  new PartitionTimes(options, table.configuration(), policy.zone())
                      .check(table.partitionColumns()));
      if (options.contains(TimeOptions.EXPIRATION_TIME)) {
        PartitionExpiry.check(table, options);
      }
      return Optional.empty();
    } catch (DeltaException e) {
      return Optional.ofNullable(e.getMessage());
    }
  }
}
