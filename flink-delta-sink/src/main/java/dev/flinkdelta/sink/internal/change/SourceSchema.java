package dev.flinkdelta.sink.internal.change;

import dev.flinkdelta.core.internal.types.StructType;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a source table at one time. Use one instance for all rows that share it, because
 * the sink recognizes it by identity before it compares it.
 *
 * @param columns rows have the type {@code FlinkTypes.toFlink(columns)}; any value may be NULL
 * @param key the primary key's columns, none if the table has no key, or null if the input does not
 *     say
 * @param partitionBy the partition columns of a new table
 * @param comment the table's description; null leaves it as it is, as for the columns' comments
 * @param properties those of a new table
 */
public record SourceSchema(
    SourceTable table,
    StructType columns,
    @Nullable List<String> key,
    List<String> partitionBy,
    @Nullable String comment,
    Map<String, String> properties) {
  public SourceSchema(SourceTable table, StructType columns, @Nullable List<String> key) {
    this(table, columns, key, List.of(), null, Map.of());
  }
}
