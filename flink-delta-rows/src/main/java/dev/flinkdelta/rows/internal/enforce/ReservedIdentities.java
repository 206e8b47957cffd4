package dev.flinkdelta.rows.internal.enforce;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.MetadataChangedException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.schema.IdentityColumn;
import dev.flinkdelta.core.internal.schema.IdentityMarks;
import dev.flinkdelta.core.internal.txn.RetryPolicy;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.StructField;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.LongSupplier;

/**
 * Hands out identity values from ranges that this writer has reserved in the log.
 *
 * <p>A range is reserved by a commit that moves the column's high-water mark, before any of its
 * values is used. No two writers or attempts therefore get the same value, and nothing needs to be
 * in a checkpoint: the rest of a range is simply never used. Such a commit fails a Spark job that
 * is generating values at that moment, so ranges are large and grow.
 */
public final class ReservedIdentities implements IdentityValues {

  private static final long FIRST_OF_BATCH = 1_000;
  private static final long FIRST_OF_STREAM = 1_000_000_000;
  private static final long GROWTH = 100;
  private static final long LARGEST = 100_000_000_000L;

  /**
   * A range takes at most this part of what is left, so that a large step leaves some to others.
   */
  private static final long SHARE = 1024;

  private final TableRef table;
  private final String tableId;
  private final RetryPolicy retries;
  private final long firstSize;
  private final Map<String, Range> ranges = new HashMap<>();

  /** Prepares for one writer, and reserves nothing before its first row. */
  public ReservedIdentities(
      TableRef table, Metadata metadata, RetryPolicy retries, boolean endless) {
    this.table = table;
    this.tableId = metadata.id();
    this.retries = retries;
    this.firstSize = endless ? FIRST_OF_STREAM : FIRST_OF_BATCH;
  }

  @Override
  public LongSupplier of(StructField column) {
    return ranges.computeIfAbsent(column.physicalName(), name -> new Range(column));
  }

  /** Adds the reservations, so that the committer can tell if the table no longer has them. */
  @Override
  public Metadata noteIn(Metadata written) {
    return IdentityMarks.map(
        written,
        (field, column) -> {
          Range range = ranges.get(field.physicalName());
          return range == null ? column : range.reserved;
        });
  }

  static DeltaException exhausted(TableRef table, StructField column) {
    return new DeltaException(
        "Cannot write to %s: the next value of the identity column `%s` would overflow BIGINT. Copy the rows to a table with another START WITH or INCREMENT BY."
            .formatted(table, column.name()));
  }

  /** The tasks of one job race for ranges, so even a job that is alone needs a safe store. */
  private void requireSafeStore(StructField column) {
    try {
      if (table.storage().isSingleWriter(table.root())) {
        throw new DeltaException(
            "Cannot write to %s: the values of its identity column `%s` are reserved by racing commits, which 'fs.delta.single-writer' makes unsafe. Use a store that does not need that setting."
                .formatted(table, column.name()));
      }
    } catch (IOException e) {
      throw new DeltaException("Cannot write to " + table + ": " + e + ". Check the store.", e);
    }
  }

  private final class Range implements LongSupplier {
    private final StructField field;
    private IdentityColumn reserved;
    private long size = firstSize;
    private long next;
    private long left;

    Range(StructField field) {
      this.field = field;
      this.reserved = IdentityColumn.of(field).orElseThrow();
    }

    @Override
    public long getAsLong() {
      // An attempt fails only when another writer's has succeeded, so the writers as a whole make
      // progress.
      while (left == 0) {
        tryToReserve();
      }
      long value = next;
      next += reserved.step();
      left--;
      return value;
    }

    private void tryToReserve() {
      requireSafeStore(field);
      Snapshot latest = table.log().latest();
      IdentityColumn now =
          IdentityColumn.sameIn(latest.schema(), field)
              .filter(
                  column -> latest.metadata().id().equals(tableId) && column.continues(reserved))
              .orElseThrow(
                  () ->
                      new DeltaException(
                          "Cannot write to %s: its identity column `%s` was dropped or replaced while the job ran. Start the job again."
                              .formatted(table, field.name())));
      if (now.remaining() == 0) {
        throw exhausted(table, field);
      }
      long count = Math.min(size, Math.max(1, now.remaining() / SHARE));
      IdentityColumn moved =
          now.covering(now.free(count - 1))
              .inSeries(
                  Objects.requireNonNullElseGet(now.series(), () -> UUID.randomUUID().toString()));
      try {
        Transaction.on(latest)
            .metadata(
                IdentityMarks.map(
                    latest.metadata(),
                    (other, column) ->
                        other.physicalName().equalsIgnoreCase(field.physicalName())
                            ? moved
                            : column))
            .operation(
                "RESERVE IDENTITY",
                Map.of(
                    "column",
                    field.name(),
                    "first",
                    String.valueOf(now.free(0)),
                    "last",
                    String.valueOf(moved.mark())))
            .retries(retries)
            .commit();
      } catch (MetadataChangedException lostTheRace) {
        return;
      }
      reserved = moved;
      next = now.free(0);
      left = count;
      size = Math.min(LARGEST, size * GROWTH);
    }
  }
}
