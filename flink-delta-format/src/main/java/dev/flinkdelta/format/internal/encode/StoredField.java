package dev.flinkdelta.format.internal.encode;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import java.util.List;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * A field of a data file, and the field of the input that fills it.
 *
 * @param path its logical name, with {@code element}, {@code key} and {@code value} for the parts
 *     of lists and maps
 * @param source its type in the input, or null if the input lacks it
 * @param sourceIndex its position in the input's row, or -1
 * @param definitionLevel the level of an entry where this field is not null
 * @param repetitionLevel the number of lists and maps around it
 */
record StoredField(
    ColumnPath path,
    DataType type,
    boolean nullable,
    @Nullable LogicalType source,
    int sourceIndex,
    int definitionLevel,
    int repetitionLevel,
    List<StoredField> children) {

  void checkNulls(int nulls) {
    if (nulls > 0 && !nullable) {
      throw new DeltaException(
          "`" + path + "` must not be NULL, but is in a row. Filter such rows out, or fill it.");
    }
  }
}
