package dev.flinkdelta.table.internal.procedure;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.ConsumerPosition;
import dev.flinkdelta.core.internal.log.ConsumerRecord;
import dev.flinkdelta.core.internal.log.Consumers;
import dev.flinkdelta.core.internal.log.History;
import dev.flinkdelta.core.internal.log.Snapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * {@code CALL sys.reset_consumer('db.t', 'billing', 12)}: moves a consumer, or makes one. Without a
 * version, the consumer reads the table's current rows first.
 */
public final class ResetConsumerProcedure implements Procedure {
  private final TableResolver tables;

  ResetConsumerProcedure(TableResolver tables) {
    this.tables = tables;
  }

  @ProcedureHint(
      argument = {
        @ArgumentHint(name = "table", type = @DataTypeHint("STRING")),
        @ArgumentHint(name = "consumer_id", type = @DataTypeHint("STRING")),
        @ArgumentHint(name = "next_version", type = @DataTypeHint("BIGINT"), isOptional = true)
      },
      output =
          @DataTypeHint("ROW<consumer_id STRING, next_version BIGINT, reads_snapshot BOOLEAN>"))
  public Row[] call(
      ProcedureContext context, String table, @Nullable String id, @Nullable Long version) {
    Snapshot latest = tables.resolve(table).log().latest();
    Consumers consumers = new Consumers(latest.table());
    String name = Objects.requireNonNullElse(id, "");
    Duration expiration = consumers.find(name).map(ConsumerRecord::expiration).orElse(null);
    ConsumerPosition next =
        version == null
            ? new ConsumerPosition(latest.version(), true)
            : ConsumerPosition.atCommit(checked(latest, name, version));
    consumers.reset(
        new ConsumerRecord(name, latest.metadata().id(), next, Instant.now(), expiration, null));
    return new Row[] {Row.of(name, next.version(), next.snapshot())};
  }

  private static long checked(Snapshot latest, String id, long version) {
    History history = latest.log().history();
    if (version < history.earliestCommit() || version > history.latestVersion() + 1) {
      throw new DeltaException(
          "Cannot reset the consumer '%s' of %s to version %d: the log has %s. Choose one of those, or the next."
              .formatted(id, latest.table(), version, history.describeCommits()));
    }
    return version;
  }
}
