package dev.flinkdelta.table.internal.feature;

import dev.flinkdelta.core.ConcurrentCommitException;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Clustering;
import dev.flinkdelta.core.internal.action.ColumnMappingMode;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.UpkeepKind;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.schema.ClusterBy;
import dev.flinkdelta.core.internal.schema.IcebergCompat;
import dev.flinkdelta.core.internal.schema.MetadataChanges;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.Types;
import dev.flinkdelta.rows.internal.files.UncommittedFiles;
import dev.flinkdelta.table.internal.maintenance.Reorg;
import dev.flinkdelta.table.internal.session.Session;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns column mapping off, by rewriting every file under the columns' own names in one commit. */
public final class ColumnMappingRemoval {
  private static final String NESTED_IDS = "delta.columnMapping.nested.ids";
  private static final String PARQUET_NESTED_IDS = "parquet.field.nested.ids";

  private ColumnMappingRemoval() {}

  /** Tells whether an edit turns column mapping off, and does nothing else. */
  public static boolean isAllThatChanges(Metadata before, Metadata after) {
    String key = TableProperties.COLUMN_MAPPING_MODE.key();
    return before.columnMappingMode() != ColumnMappingMode.NONE
        && after.columnMappingMode() == ColumnMappingMode.NONE
        && after.equals(before.withProperty(key, after.configuration().get(key)));
  }

  /** Takes the value that the mode's property is to have, which is null to remove it. */
  public static void run(Session session, Snapshot table, @Nullable String mode) {
    Metadata plain = unmapped(table.metadata(), mode);
    check(table, plain);
    Transaction transaction =
        Transaction.changingFeatures(table, table.protocol(), plain)
            .operation("REMOVE COLUMN MAPPING", Map.of())
            .reads(Predicate.TRUE)
            .keepsRowIds();
    Clustering clustering = plain.clustering();
    if (clustering != null) {
      transaction.add(clustering.toDomain());
    }
    List<AddFile> copies = Reorg.copyAll(session, table, plain);
    long now = System.currentTimeMillis();
    table.files().drain(file -> transaction.add(file.remove(now, false)));
    try {
      transaction.add(copies).commit();
    } catch (ConcurrentCommitException e) {
      UncommittedFiles.delete(table.table(), copies);
      throw new ConcurrentCommitException(
          "Cannot turn off column mapping for %s: another writer changed the table while its files were rewritten. Nothing was committed. Stop its writers, and run the statement again."
              .formatted(table.table()),
          e.winningVersion());
    }
  }

  private static Metadata unmapped(Metadata mapped, @Nullable String mode) {
    // Without a mode, the metadata itself drops the physical names and the ids.
    Metadata plain =
        mapped
            .withProperty(TableProperties.COLUMN_MAPPING_MODE.key(), mode)
            .withProperty(TableProperties.MAX_COLUMN_ID.key(), null);
    plain =
        plain.withSchema(
            Types.mapFields(
                plain.schema(),
                field ->
                    field
                        .withMetadataJson(NESTED_IDS, null)
                        .withMetadataJson(PARQUET_NESTED_IDS, null)));
    return mapped.clustering() == null
        ? plain
        : plain.withClustering(Clustering.of(plain.schema(), ClusterBy.columns(mapped)));
  }

  private static void check(Snapshot table, Metadata plain) {
    table.checkWritable();
    UpkeepKind.OPTIMIZE.checkPermittedOn(table.table());
    if (MetadataChanges.needsColumnMapping(plain.schema())) {
      throw refusal(
          table, "a column's name has a space or one of ,;{}()= in it. Rename that column first.");
    } else if (IcebergCompat.isEnabled(plain)) {
      throw refusal(table, "its compatibility with Iceberg needs it. Turn that off first.");
    }
  }

  private static DeltaException refusal(Snapshot table, String causeAndRemedy) {
    return new DeltaException(
        "Cannot turn off column mapping for " + table.table() + ": " + causeAndRemedy);
  }
}
