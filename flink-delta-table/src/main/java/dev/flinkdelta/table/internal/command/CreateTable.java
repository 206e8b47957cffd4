package dev.flinkdelta.table.internal.command;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.schema.MetadataChanges;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.sink.internal.plan.TableCreation;
import dev.flinkdelta.table.internal.alter.CheckConstraints;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Creates or replaces a table without writing rows. */
public final class CreateTable {
  private CreateTable() {}

  /**
   * Commits version 0.
   *
   * @throws dev.flinkdelta.core.ConcurrentCommitException if another writer got there first
   */
  public static void create(TableRef table, Metadata metadata, boolean managed) {
    TableCreation.requireNoStrangeFiles(table);
    CheckConstraints.requireValid(metadata);
    Transaction.create(table.log(), metadata)
        .operation("CREATE TABLE", parameters(metadata, managed))
        .commit();
  }

  /** Gives the table a new definition and no rows, in one commit. Its history stays. */
  public static void replace(Snapshot table, Metadata metadata, boolean managed, boolean orCreate) {
    CheckConstraints.requireValid(metadata);
    Truncate.removeAll(table)
        .metadata(
            MetadataChanges.replacement(
                table.metadata(), metadata, table.table().backend().requiredProperties()))
        .dropClustering()
        .operation(
            orCreate ? "CREATE OR REPLACE TABLE" : "REPLACE TABLE", parameters(metadata, managed))
        .commit();
  }

  private static Map<String, String> parameters(Metadata metadata, boolean managed) {
    Map<String, String> parameters = new HashMap<>();
    parameters.put("isManaged", String.valueOf(managed));
    parameters.put("partitionBy", Json.write(Json.array(metadata.partitionColumns())));
    List<ColumnPath> clusterBy = TableProperties.CLUSTERING_COLUMNS.get(metadata);
    parameters.put(
        "clusterBy", Json.write(Json.array(clusterBy.stream().map(ColumnPath::quoted).toList())));
    parameters.put("properties", Json.write(Json.object(metadata.configuration())));
    if (metadata.description() != null) {
      parameters.put("description", metadata.description());
    }
    return parameters;
  }
}
