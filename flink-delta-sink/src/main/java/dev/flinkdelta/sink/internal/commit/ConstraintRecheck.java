package dev.flinkdelta.sink.internal.commit;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.rows.internal.enforce.IdentityValues;
import dev.flinkdelta.rows.internal.enforce.RowEnforcer;
import dev.flinkdelta.rows.internal.files.FileRows;
import dev.flinkdelta.sink.internal.state.WriteResult;
import java.io.IOException;
import java.time.ZoneId;
import java.util.Optional;
import org.apache.flink.table.types.logical.RowType;
import org.roaringbitmap.RoaringBitmap;

/**
 * Checks the rows of checkpointed files against constraints that the table got after they were
 * written.
 */
final class ConstraintRecheck {
  private ConstraintRecheck() {}

  /** Returns the reason of the first bad row. */
  static Optional<String> rows(TableRef table, Metadata rules, WriteResult result, ZoneId zone) {
    RowType type = FlinkTypes.toFlink(rules.schema());
    RowEnforcer enforcer = RowEnforcer.of(table, rules, type, zone, IdentityValues.KEPT);
    FileRows rows = new FileRows(table, rules, type).in(zone);
    try {
      for (FileAction file : result.files()) {
        if (file instanceof AddFile added) {
          rows.allBut(added, new RoaringBitmap(), (row, position) -> enforcer.apply(row));
        }
      }
      return Optional.empty();
    } catch (BadRowException e) {
      return Optional.of(e.reason());
    } catch (IOException e) {
      throw new DeltaException("Cannot commit to " + table + ": " + e + ". Check the store.", e);
    }
  }
}
