package dev.flinkdelta.sink.internal.plan;

import dev.flinkdelta.core.ConcurrentCommitException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.txn.RetryPolicy;
import dev.flinkdelta.core.internal.txn.Transaction;
import java.util.Map;

/** Creates the table of a stream as an empty version 0. Any number of writers may race for it. */
public final class TableCreation {
  private TableCreation() {}

  public static Snapshot loadOrCreate(DeltaLog log, Metadata definition, RetryPolicy retries) {
    return log.latestIfExists().orElseGet(() -> create(log, definition, retries));
  }

  private static Snapshot create(DeltaLog log, Metadata definition, RetryPolicy retries) {
    try {
      return Transaction.create(log, underNewId(definition))
          .operation(
              "CREATE TABLE",
              Map.of(
                  "partitionBy", Json.write(Json.array(definition.partitionColumns())),
                  "properties", Json.write(Json.object(definition.configuration()))))
          .retries(retries)
          .commit()
          .snapshot();
    } catch (ConcurrentCommitException lostTheRace) {
      return log.latest();
    }
  }

  /** A definition is used again if its table is dropped, and that must not be the same table. */
  static Metadata underNewId(Metadata definition) {
    return Metadata.create(
            definition.schema(), definition.partitionColumns(), definition.configuration())
        .withDescription(definition.description());
  }
}
