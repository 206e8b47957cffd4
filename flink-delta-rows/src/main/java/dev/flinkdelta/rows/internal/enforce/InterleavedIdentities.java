package dev.flinkdelta.rows.internal.enforce;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.schema.IdentityColumn;
import dev.flinkdelta.core.internal.schema.IdentityMarks;
import dev.flinkdelta.core.internal.types.StructField;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * Hands out identity values for a job whose commit creates or replaces the table. There is no log
 * to reserve them in, and no other writer, so the job's subtasks take turns along the sequence.
 */
public final class InterleavedIdentities implements IdentityValues {
  /** How many values one run of the job may use between two restores. */
  private static final long PER_RUN = 1L << 40;

  private final TableRef table;
  private final long first;
  private final long end;
  private final int subtasks;
  private final Map<String, Long> lastValues = new HashMap<>();

  /**
   * Prepares for one subtask.
   *
   * @param restored the checkpoint that the job goes on from, or 0. Its rows are kept, so each
   *     checkpoint leads to values of its own.
   */
  public InterleavedIdentities(TableRef table, int subtask, int subtasks, long restored) {
    this.table = table;
    this.first = Math.multiplyExact(restored, PER_RUN) + subtask;
    this.end = Math.multiplyExact(restored + 1, PER_RUN);
    this.subtasks = subtasks;
  }

  @Override
  public LongSupplier of(StructField column) {
    IdentityColumn identity = IdentityColumn.of(column).orElseThrow();
    long limit = Math.min(end, identity.remaining());
    long origin = limit == 0 ? 0 : identity.free(0);
    AtomicLong offset = new AtomicLong(first);
    return () -> {
      long taken = offset.getAndAdd(subtasks);
      if (taken >= limit) {
        throw ReservedIdentities.exhausted(table, column);
      }
      // The product may wrap around, but the sum is known to fit.
      long value = origin + taken * identity.step();
      lastValues.put(column.physicalName(), value);
      return value;
    };
  }

  @Override
  public Metadata noteIn(Metadata written) {
    return IdentityMarks.map(
        written, (field, column) -> column.covering(lastValues.get(field.physicalName())));
  }
}
