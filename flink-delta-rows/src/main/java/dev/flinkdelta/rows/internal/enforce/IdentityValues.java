package dev.flinkdelta.rows.internal.enforce;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.schema.IdentityColumn;
import dev.flinkdelta.core.internal.types.StructField;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Where one writer gets the values of a table's identity columns. */
@FunctionalInterface
public interface IdentityValues {
  /** For rows that were checked or stored before, whose values stay. */
  IdentityValues KEPT = column -> null;

  /**
   * Returns what hands out a column's new values, or null if rows keep the values that they have.
   *
   * @throws DeltaException if this kind of write can do neither
   */
  @Nullable LongSupplier of(StructField column);

  /** Returns the metadata to commit this writer's files under. */
  default Metadata noteIn(Metadata written) {
    return written;
  }

  /**
   * For writers that replace rows by key. They would renumber a row with each change, so they take
   * only a BY DEFAULT column of the key, which each change brings and none can alter.
   */
  static IdentityValues ofUpserts(TableRef table, List<String> key) {
    return column -> {
      if (IdentityColumn.of(column).orElseThrow().byDefault()
          && key.stream().anyMatch(column.name()::equalsIgnoreCase)) {
        return null;
      }
      throw new DeltaException(
          "Cannot upsert into %s: `%s` is an identity column, and a row would get a new value with each change. Use MERGE, which keeps it, or make the column BY DEFAULT and the primary key."
              .formatted(table, column.name()));
    };
  }
}
