package dev.flinkdelta.table.internal.command;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.verify.MissingFiles;
import dev.flinkdelta.table.internal.definition.TypeSyntax;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.RowsResult;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;

/** FSCK REPAIR TABLE, which takes the files that are gone from the store out of the table. */
public final class Fsck {
  /** One row for each file that is, or in a dry run would be, repaired. */
  public static final DataType RESULT =
      TypeSyntax.parse(
          "ROW<dataFilePath STRING, dataFileMissing BOOLEAN, deletionVectorPath STRING, deletionVectorFileMissing BOOLEAN>");

  /** The session's choice for a file that exists but has lost its deletion vector. */
  public static final String MISSING_VECTORS = "delta.fsck.missing-vectors";

  private static final String FAIL = "fail";
  private static final String KEEP_ROWS = "keep-rows";
  private static final String REMOVE_FILE = "remove-file";

  private Fsck() {}

  public static TableResult execute(Session session, TableRef table, boolean dryRun) {
    String choice =
        session
            .config()
            .get(ConfigOptions.key(MISSING_VECTORS).stringType().defaultValue(FAIL))
            .toLowerCase(Locale.ROOT);
    if (!List.of(FAIL, KEEP_ROWS, REMOVE_FILE).contains(choice)) {
      throw new DeltaException(
          "Cannot repair %s: '%s' is '%s', but must be %s, %s or %s."
              .formatted(table, MISSING_VECTORS, choice, FAIL, KEEP_ROWS, REMOVE_FILE));
    }
    Snapshot snapshot = table.log().latest();
    List<MissingFiles.Loss> losses = MissingFiles.among(table, snapshot.files().toList());
    if (!dryRun && !losses.isEmpty()) {
      MissingFiles.requireVisibleSurroundings(table, losses);
      repair(snapshot, losses, choice);
    }
    return RowsResult.of(RESULT, losses.stream().map(Fsck::row).toList());
  }

  private static void repair(Snapshot snapshot, List<MissingFiles.Loss> losses, String choice) {
    long now = System.currentTimeMillis();
    Transaction transaction = Transaction.on(snapshot).keepsRowIds();
    long removed = 0;
    for (MissingFiles.Loss loss : losses) {
      if (!loss.dataMissing() && choice.equals(FAIL)) {
        throw new DeltaException(
            "Cannot repair %s: the deletion vector %s is missing, so nothing says which rows of %s are deleted. Put it back from a backup. Or SET '%s' to '%s', which brings the deleted rows back, or to '%s', which loses the others."
                .formatted(
                    snapshot.table(),
                    loss.vector(),
                    loss.data(),
                    MISSING_VECTORS,
                    KEEP_ROWS,
                    REMOVE_FILE));
      }
      // Rows leave the table, so a stream that reads it must not pass over this as a compaction.
      transaction.add(loss.file().remove(now, true));
      if (!loss.dataMissing() && choice.equals(KEEP_ROWS)) {
        transaction.add(withoutVector(loss.file()));
      } else {
        removed++;
      }
    }
    transaction
        .operation("FSCK", Map.of())
        .metrics(
            Map.of(
                "numRemovedFiles", removed, "numDeletionVectorsRemoved", losses.size() - removed))
        .commit();
  }

  private static AddFile withoutVector(AddFile file) {
    return new AddFile(
        file.path(),
        file.partitionValues(),
        file.size(),
        file.modificationTime(),
        true,
        // The bounds may enclose only the rows that were not deleted.
        "{\"numRecords\":" + file.numRecords().orElseThrow() + "}",
        file.tags(),
        null,
        file.baseRowId(),
        file.defaultRowCommitVersion(),
        file.clusteringProvider());
  }

  private static Row row(MissingFiles.Loss loss) {
    return Row.of(
        loss.data().toString(),
        loss.dataMissing(),
        Objects.toString(loss.vector(), null),
        loss.vectorMissing());
  }
}
