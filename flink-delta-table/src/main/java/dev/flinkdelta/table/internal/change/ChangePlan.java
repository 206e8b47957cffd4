package dev.flinkdelta.table.internal.change;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import java.io.Serializable;
import java.time.ZoneId;
import org.apache.flink.configuration.Configuration;

/**
 * All that the tasks of one UPDATE, DELETE or MERGE need to know.
 *
 * @param vectors whether old rows are marked in deletion vectors, or their files rewritten
 */
record ChangePlan(
    TableRef table,
    Metadata metadata,
    boolean vectors,
    Configuration options,
    ZoneId zone,
    Operation operation,
    ChangeLayout layout,
    StatementReads reads)
    implements Serializable {
  Snapshot snapshot() {
    Snapshot snapshot = table.log().snapshotAt(reads.version());
    if (!snapshot.metadata().id().equals(metadata.id())) {
      throw refuse("the table was replaced meanwhile. Run the statement again.");
    }
    return snapshot;
  }

  DeltaException refuse(String causeAndRemedy) {
    return operation.refuse(table, causeAndRemedy + " Nothing was committed.");
  }
}
