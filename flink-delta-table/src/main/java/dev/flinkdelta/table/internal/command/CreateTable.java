package dev.flinkdelta.table.internal.command;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.schema.MetadataChanges;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.table.internal.alter.CheckConstraints;
import dev.flinkdelta.table.internal.session.Failures;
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
    requireNoStrangeFiles(table);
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

  /** Refuses a folder with files of another kind, which VACUUM or DROP would later delete. */
  public static void requireNoStrangeFiles(TableRef table) {
    List<String> names =
        Failures.io(table.root(), () -> table.storage().list(table.root())).stream()
            .map(FileInfo::name)
            .toList();
    if (!names.contains(DeltaLog.FOLDER)
        && names.stream().anyMatch(name -> !name.startsWith("_") && !name.startsWith("."))) {
      throw new DeltaException(
          "Cannot create a table at "
              + table
              + ": the folder holds files but no Delta table. Choose an empty folder, or adopt"
              + " Parquet files with CALL sys.convert_to_delta.");
    }
  }

  private static Map<String, String> parameters(Metadata metadata, boolean managed) {
    Map<String, String> parameters = new HashMap<>();
    parameters.put("isManaged", String.valueOf(managed));
    parameters.put("partitionBy", Json.write(Json.array(metadata.partitionColumns())));
    parameters.put("properties", Json.write(Json.object(metadata.configuration())));
    if (metadata.description() != null) {
      parameters.put("description", metadata.description());
    }
    return parameters;
  }
}
