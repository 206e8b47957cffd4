package dev.flinkdelta.sink.internal.evolve;

import dev.flinkdelta.core.internal.types.StructType;
import java.io.Serializable;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Records that carry their own schema. A record that cannot be used is reported as a {@code
 * BadRowException}.
 *
 * @param <T> a record as the stream holds it
 * @param <P> a parsed record
 */
public interface RecordFormat<T, P> extends Serializable {
  P parse(T record);

  /** Returns the columns of a record, with the table's types wherever those hold its values. */
  StructType schemaOf(P record, StructType table, RecordLimits limits);

  /**
   * Returns what turns records into rows of a schema, and refuses any it cannot hold in full.
   *
   * @param absent for each column, the value of a record that lacks it
   */
  Function<P, RowData> converter(StructType table, @Nullable Object[] absent);

  /** Returns what takes some columns out of records, and passes over their other fields. */
  Function<P, RowData> projection(StructType columns);

  /** Spells a record for a dead letter. */
  default String describe(T record) {
    return String.valueOf(record);
  }
}
