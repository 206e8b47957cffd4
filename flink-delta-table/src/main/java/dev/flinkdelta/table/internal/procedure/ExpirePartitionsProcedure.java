package dev.flinkdelta.table.internal.procedure;

import static dev.flinkdelta.rows.internal.options.TimeOptions.EXPIRATION_TIME;
import static dev.flinkdelta.rows.internal.options.TimeOptions.TIME_FORMAT;
import static dev.flinkdelta.rows.internal.options.TimeOptions.TIME_PATTERN;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.types.PartitionValues;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.rows.internal.options.ValidatedOptions;
import dev.flinkdelta.rows.internal.partition.PartitionExpiry;
import dev.flinkdelta.table.internal.session.Session;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * {@code CALL sys.expire_partitions(`table` => 'db.t', expiration_time => '90 d')}, with the
 * arguments of Paimon's procedure. Those that are left out come from the table's options.
 */
public final class ExpirePartitionsProcedure implements Procedure {
  private final TableResolver tables;

  ExpirePartitionsProcedure(TableResolver tables) {
    this.tables = tables;
  }

  @ProcedureHint(
      argument = {
        @ArgumentHint(name = "table", type = @DataTypeHint("STRING")),
        @ArgumentHint(name = "expiration_time", type = @DataTypeHint("STRING"), isOptional = true),
        @ArgumentHint(
            name = "timestamp_formatter",
            type = @DataTypeHint("STRING"),
            isOptional = true),
        @ArgumentHint(
            name = "timestamp_pattern",
            type = @DataTypeHint("STRING"),
            isOptional = true),
        @ArgumentHint(name = "dry_run", type = @DataTypeHint("BOOLEAN"), isOptional = true)
      },
      output =
          @DataTypeHint("ROW<expired_partition STRING, num_files BIGINT, size_in_bytes BIGINT>"))
  public Row[] call(
      ProcedureContext context,
      String table,
      @Nullable String expirationTime,
      @Nullable String formatter,
      @Nullable String pattern,
      @Nullable Boolean dryRun) {
    Snapshot snapshot = tables.resolve(table).log().latest();
    Map<String, String> settings = new HashMap<>(tables.options(table));
    settings.compute(
        EXPIRATION_TIME.key(), (key, own) -> expirationTime == null ? own : expirationTime);
    settings.compute(TIME_FORMAT.key(), (key, own) -> formatter == null ? own : formatter);
    settings.compute(TIME_PATTERN.key(), (key, own) -> pattern == null ? own : pattern);
    Configuration options;
    Duration age;
    try {
      options = ValidatedOptions.of(settings).config();
      age =
          options
              .getOptional(EXPIRATION_TIME)
              .orElseThrow(
                  () ->
                      new DeltaException(
                          "It has no option '%s'. Set that with ALTER TABLE, or give expiration_time => '90 d'."
                              .formatted(EXPIRATION_TIME.key())));
      PartitionExpiry.check(snapshot.metadata(), options);
    } catch (DeltaException e) {
      throw new DeltaException(
          "Cannot expire the partitions of " + snapshot.table() + ". " + e.getMessage());
    }
    PartitionExpiry expiry =
        new PartitionExpiry(
            snapshot.metadata(), options, age, Instant.now(), Session.of(context).zone());
    return (Boolean.TRUE.equals(dryRun)
            ? expiry.find(snapshot)
            : expiry.run(snapshot, DeltaOptions.retryPolicy(options)))
        .entrySet().stream()
            .map(partition -> row(partition.getKey(), partition.getValue()))
            .sorted(Comparator.comparing(row -> row.<String>getFieldAs(0)))
            .toArray(Row[]::new);
  }

  private static Row row(Map<String, @Nullable String> values, List<AddFile> files) {
    return Row.of(
        PartitionValues.folders(values),
        (long) files.size(),
        files.stream().mapToLong(AddFile::size).sum());
  }
}
