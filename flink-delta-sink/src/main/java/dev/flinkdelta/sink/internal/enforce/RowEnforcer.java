package dev.flinkdelta.sink.internal.enforce;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.storage.TableRef;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.Types;
import java.time.ZoneId;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Holds rows to a table's rules. */
public final class RowEnforcer {
  private final RowType type;
  private final @Nullable ValueCheck values;

  private RowEnforcer(Metadata metadata, RowType type) {
    this.type = type;
    this.values = ValueCheck.ofStruct(metadata.schema(), type, "");
  }

  /** Prepares for rows whose columns match the table's by name, or refuses the table by name. */
  public static RowEnforcer of(TableRef table, Metadata metadata, RowType input, ZoneId zone) {
    if (metadata.configuration().keySet().stream()
            .anyMatch(key -> key.startsWith(TableProperties.CONSTRAINT_PREFIX))
        || Types.allFields(metadata.schema())
            .anyMatch(
                field ->
                    Stream.of(
                            StructField.INVARIANTS,
                            StructField.GENERATION_EXPRESSION,
                            StructField.IDENTITY_START,
                            StructField.CURRENT_DEFAULT)
                        .anyMatch(field.metadata()::containsKey))) {
      throw new DeltaException(
          "Cannot write to "
              + table
              + ": it has constraints or computed values that cannot be evaluated.");
    }
    return new RowEnforcer(metadata, input);
  }

  /** Returns the type of what {@link #apply} returns. */
  public RowType outputType() {
    return type;
  }

  /** Returns the row to store, or throws {@link BadRowException}. */
  public RowData apply(RowData row) {
    if (values != null) {
      values.check(row);
    }
    return row;
  }

  /** Returns a column's value in a row that leaves it out. */
  public @Nullable Object defaultOf(String column) {
    return null;
  }
}
