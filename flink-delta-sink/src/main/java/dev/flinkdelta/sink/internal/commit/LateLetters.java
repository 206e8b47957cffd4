package dev.flinkdelta.sink.internal.commit;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.upsert.Rejections;
import dev.flinkdelta.sink.internal.write.DeadLetters;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.data.RowData;

/**
 * Changes that become bad only at the commit, as when another job's total and ours overflow
 * together. They are committed as dead letters before the table's commit leaves them out, so a
 * failure in between may repeat a letter, but loses none.
 */
final class LateLetters implements Rejections {
  private final SinkSpec spec;
  private final TableRef table;
  private final List<RowData> letters = new ArrayList<>();

  LateLetters(SinkSpec spec, TableRef table) {
    this.spec = spec;
    this.table = table;
  }

  @Override
  public boolean areKept() {
    return DeadLetters.table(spec).isPresent();
  }

  @Override
  public void reject(String reason, String change) {
    if (!areKept()) {
      throw new DeltaException(
          "Cannot commit to %s: another writer changed a key's row, and after this job's change %s. Correct that row or widen the column, or restore the job with a 'sink.dead-letter-path'."
              .formatted(table, reason));
    }
    letters.add(DeadLetters.letter(table.root(), reason, change));
  }

  @Override
  public void flush() {
    if (!letters.isEmpty()) {
      DeadLetters.append(spec, letters);
      letters.clear();
    }
  }
}
