package dev.flinkdelta.format.internal.read;

import java.io.Serializable;
import java.util.List;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/**
 * One field of the rows that a {@link DataFileReader} returns.
 *
 * <p>The type may be wider than the table's, have a lower timestamp precision, and have a struct's
 * fields in any order. Whatever the table or the file lacks is NULL.
 */
public record ReadColumn(Origin origin, List<String> path, LogicalType type)
    implements Serializable {
  /** Where a field's values come from. */
  public enum Origin {
    TABLE,
    STORED,
    CONSTANT,
    POSITION
  }

  public ReadColumn {
    path = List.copyOf(path);
  }

  /** Returns a data or partition column, whose name is matched ignoring case. */
  public static ReadColumn of(String name, LogicalType type) {
    return nested(List.of(name), type);
  }

  /** Returns a field inside structs, which is NULL where any of them is. */
  public static ReadColumn nested(List<String> path, LogicalType type) {
    return new ReadColumn(Origin.TABLE, path, type);
  }

  public static List<ReadColumn> allOf(RowType row) {
    return row.getFields().stream().map(field -> of(field.getName(), field.getType())).toList();
  }

  /** Returns a column of the file that is not in the schema, such as a change file's row kind. */
  public static ReadColumn stored(String physicalName, LogicalType type) {
    return new ReadColumn(Origin.STORED, List.of(physicalName), type);
  }

  /** Returns a column whose value is given for each file, by {@link FileRead#constant}. */
  public static ReadColumn constant(String name, LogicalType type) {
    return new ReadColumn(Origin.CONSTANT, List.of(name), type);
  }

  /** Returns the row's position in its file, as a BIGINT. */
  public static ReadColumn position() {
    return new ReadColumn(Origin.POSITION, List.of(), new BigIntType(false));
  }
}
