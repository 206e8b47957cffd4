package dev.flinkdelta.table.internal.maintenance;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.ColumnMappingMode;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.log.UniFormHook;
import dev.flinkdelta.core.internal.log.UpkeepKind;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.schema.IcebergCompat;
import dev.flinkdelta.core.internal.schema.MetadataChanges;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.rows.internal.index.PrimaryKeys;
import dev.flinkdelta.table.internal.session.Session;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.types.Row;

/**
 * Makes a table readable for Iceberg: turns its rules on, rewrites the files from before them, and
 * then asks for Iceberg's metadata. Each step is a commit, and one that is done is not repeated.
 */
public final class UniFormUpgrade {
  private UniFormUpgrade() {}

  /** Returns a row of {@link Optimize#RESULT}. */
  public static Row run(Session session, TableRef table, long compatVersion) {
    if (compatVersion != 2) {
      throw refusal(table, "flink-delta writes only ICEBERG_COMPAT_VERSION = 2. Ask for that");
    }
    UpkeepKind.OPTIMIZE.checkPermittedOn(table);
    Snapshot snapshot = table.log().latest();
    Metadata before = snapshot.metadata();
    Optional<String> missingJar = UniFormHook.missingFor(withIceberg(before));
    if (missingJar.isPresent()) {
      throw refusal(table, missingJar.get());
    } else if (!PrimaryKeys.of(before).isEmpty()) {
      throw refusal(
          table,
          "its primary key needs deletion vectors, which Iceberg cannot read. Drop the key first");
    }
    Map<String, String> rules = new HashMap<>(Map.of(TableProperties.ICEBERG_COMPAT.key(), "true"));
    if (TableProperties.DELETION_VECTORS.get(before)) {
      rules.put(TableProperties.DELETION_VECTORS.key(), "false");
    }
    if (before.columnMappingMode() == ColumnMappingMode.NONE) {
      rules.put(TableProperties.COLUMN_MAPPING_MODE.key(), "name");
    }
    set(snapshot, rules);
    Row result =
        Reorg.rewrite(
            session,
            table,
            file -> !IcebergCompat.isTagged(file) || IcebergCompat.fault(file).isPresent(),
            null);
    snapshot = table.log().latest();
    if (!IcebergCompat.asksForMetadata(snapshot.metadata())) {
      snapshot = set(snapshot, Map.of(TableProperties.UNIVERSAL_FORMATS.key(), "iceberg"));
    }
    try {
      // After a commit a failure is only a warning, and other engines may have committed since.
      UniFormHook.find().orElseThrow().convert(snapshot);
    } catch (IOException e) {
      throw refusal(
          table, "Iceberg's metadata could not be written: " + e + ". Run the statement again");
    }
    return result;
  }

  private static Metadata withIceberg(Metadata metadata) {
    return metadata.withProperty(TableProperties.UNIVERSAL_FORMATS.key(), "iceberg");
  }

  private static Snapshot set(Snapshot snapshot, Map<String, String> properties) {
    Map<String, String> all = new HashMap<>(snapshot.metadata().configuration());
    all.putAll(properties);
    Metadata changed =
        MetadataChanges.prepare(
            snapshot.table().root(),
            snapshot.metadata(),
            snapshot.metadata().withConfiguration(all));
    return changed.equals(snapshot.metadata())
        ? snapshot
        : Transaction.on(snapshot)
            .metadata(changed)
            .operation(
                "SET TBLPROPERTIES", Map.of("properties", Json.write(Json.object(properties))))
            .commit()
            .snapshot();
  }

  private static DeltaException refusal(TableRef table, String causeAndRemedy) {
    return new DeltaException("Cannot upgrade " + table + " to UniForm: " + causeAndRemedy + ".");
  }
}
