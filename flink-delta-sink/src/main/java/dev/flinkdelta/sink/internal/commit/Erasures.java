package dev.flinkdelta.sink.internal.commit;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.txn.CommitResult;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.rows.internal.commit.RowCommit;
import dev.flinkdelta.rows.internal.commit.RowDelta;
import dev.flinkdelta.rows.internal.files.FileRows;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.sink.internal.plan.Revisions;
import dev.flinkdelta.sink.internal.state.Committable;
import dev.flinkdelta.sink.internal.state.Route;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.StringData;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Deletes the rows that a mirrored database has truncated or dropped. To the upserts around it,
 * this is like anyone else's DELETE between two of their commits.
 */
final class Erasures implements CommitAction {
  private static final StructType COLUMNS =
      StructType.of(
          new StructField(Revisions.SOURCE_COLUMN, PrimitiveType.STRING, true),
          new StructField(Revisions.POSITION_COLUMN, PrimitiveType.BINARY, true));

  private final @Nullable StringData source;
  private final byte @Nullable [] before;
  private final RowCommit commit;

  Erasures(TableRef table, Route.Erasure erasure) {
    this.source = erasure.source() == null ? null : StringData.fromString(erasure.source());
    this.before = erasure.before() == null ? null : HexFormat.of().parseHex(erasure.before());
    this.commit = new RowCommit(table);
  }

  @Override
  public void stage(Transaction transaction, Snapshot snapshot, Committable committable) {
    transaction.operation(source == null ? "TRUNCATE" : "DELETE", Map.of());
    commit.stage(transaction.keepsRowIds(), this::erase);
  }

  private void erase(Snapshot tip, RowDelta delta) throws IOException {
    long now = System.currentTimeMillis();
    for (AddFile add : tip.files().toList()) {
      LiveFile file = LiveFile.of(tip.table(), add);
      RoaringBitmap kept = keptRows(tip, file);
      if (kept.isEmpty()) {
        delta.include(List.of(add.remove(now, true)));
      } else {
        delta.delete(file, RoaringBitmap.andNot(file.liveRows(tip.table()), kept));
      }
    }
  }

  /** Returns the rows of other shards, and those that are newer but came first. */
  private RoaringBitmap keptRows(Snapshot tip, LiveFile file) throws IOException {
    RoaringBitmap kept = new RoaringBitmap();
    StructType columns =
        new StructType(
            COLUMNS.fields().stream().filter(c -> tip.schema().indexOf(c.name()) >= 0).toList());
    int sourceAt = source == null ? -1 : columns.indexOf(Revisions.SOURCE_COLUMN);
    int positionAt = before == null ? -1 : columns.indexOf(Revisions.POSITION_COLUMN);
    if (sourceAt >= 0 || positionAt >= 0) {
      new FileRows(tip.table(), tip.metadata(), FlinkTypes.toFlink(columns))
          .allBut(
              file.add(),
              file.deleted(tip.table()),
              (row, position) -> {
                if ((sourceAt >= 0
                        && (row.isNullAt(sourceAt) || !row.getString(sourceAt).equals(source)))
                    || (positionAt >= 0
                        && !row.isNullAt(positionAt)
                        && Arrays.compareUnsigned(row.getBinary(positionAt), before) >= 0)) {
                  kept.add(position);
                }
              });
    }
    return kept;
  }

  @Override
  public void landed(CommitResult result) {
    commit.landed(result.commit());
  }
}
