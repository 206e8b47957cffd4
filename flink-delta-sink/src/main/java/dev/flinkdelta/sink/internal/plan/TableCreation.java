package dev.flinkdelta.sink.internal.plan;

import dev.flinkdelta.core.ConcurrentCommitException;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Reservation;
import dev.flinkdelta.core.internal.metastore.TableName;
import dev.flinkdelta.core.internal.schema.FilledColumns;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.StoreCalls;
import dev.flinkdelta.core.internal.txn.RetryPolicy;
import dev.flinkdelta.core.internal.txn.Transaction;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Creates the table of a stream as an empty version 0. Any number of writers may race for it. */
public final class TableCreation {
  private TableCreation() {}

  public static Snapshot loadOrCreate(DeltaLog log, Metadata definition, RetryPolicy retries) {
    return log.latestIfExists().orElseGet(() -> create(log, definition, retries));
  }

  /**
   * Commits version 0 at the place that a catalog has reserved. If a crashed or concurrent attempt
   * has left an empty table with the same columns there, that table is used.
   */
  public static void atReservedPlace(TableName name, Reservation place, Metadata definition) {
    requireNoStrangeFiles(place.table());
    FilledColumns.requireValid(place.table().root(), definition);
    Metadata complete =
        definition.withConfiguration(
            Reservation.complete(name, definition.configuration(), place.properties()));
    DeltaLog log = place.table().log();
    Snapshot found = loadOrCreate(log, complete, RetryPolicy.DEFAULT);
    boolean isOurs =
        found.version() == 0
            && found.metadata().schema().names().equals(definition.schema().names())
            && found.files().toList().isEmpty();
    if (!isOurs && name.find().isEmpty()) {
      throw new DeltaException(
          "Cannot create %s: its folder %s holds another Delta table, which has no name. Delete that, or name it with CREATE TABLE name LOCATION '...'."
              .formatted(name, place.table()));
    }
  }

  /** Refuses a folder with files of another kind, which VACUUM or DROP would later delete. */
  public static void requireNoStrangeFiles(TableRef table) {
    List<String> names;
    try {
      names = table.storage().list(table.root()).stream().map(FileInfo::name).toList();
    } catch (IOException e) {
      throw new DeltaException("Cannot read " + table + ": " + e, e);
    }
    if (!names.contains(DeltaLog.FOLDER)
        && names.stream().anyMatch(name -> !name.startsWith("_") && !name.startsWith("."))) {
      throw new DeltaException(
          "Cannot create a table at "
              + table
              + ": the folder holds files but no Delta table. Choose an empty folder, or adopt"
              + " Parquet files with CALL sys.convert_to_delta.");
    }
  }

  /**
   * Marks a folder as a table's before a job writes into it. The files of a failed job would
   * otherwise make {@link #requireNoStrangeFiles} refuse the next try.
   */
  public static void claimFolder(TableRef table) {
    Location log = table.log().folder();
    StoreCalls.change(log, () -> table.storage().createFolder(log));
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

  /**
   * Gives the definition a new table id. It is used again if its table is dropped, and readers must
   * be able to tell the new table from the old.
   */
  static Metadata underNewId(Metadata definition) {
    return Metadata.create(
            definition.schema(), definition.partitionColumns(), definition.configuration())
        .withDescription(definition.description());
  }
}
