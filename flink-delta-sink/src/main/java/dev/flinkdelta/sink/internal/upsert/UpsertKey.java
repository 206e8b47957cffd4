package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.storage.TableRef;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** The names of the primary key's columns and of the ordering column. */
public record UpsertKey(List<String> columns, @Nullable String ordering) implements Serializable {
  public UpsertKey {
    columns = List.copyOf(columns);
  }

  /** Fails unless rows of this type have the columns, in types that can be compared. */
  public void check(TableRef table, RowType rowType) {
    encoder(table, rowType);
  }

  KeyEncoder encoder(TableRef table, RowType rowType) {
    List<KeyEncoder.Column> key = new ArrayList<>();
    for (String name : columns) {
      key.add(column(table, rowType, name, "primary key column"));
    }
    return new KeyEncoder(
        key, ordering == null ? null : column(table, rowType, ordering, "ordering column"));
  }

  private static KeyEncoder.Column column(
      TableRef table, RowType rowType, String name, String role) {
    List<String> names = rowType.getFieldNames();
    for (int i = 0; i < names.size(); i++) {
      if (names.get(i).toLowerCase(Locale.ROOT).equals(name.toLowerCase(Locale.ROOT))) {
        KeyEncoder.Column column = new KeyEncoder.Column(names.get(i), i, rowType.getTypeAt(i));
        if (column.form() == null) {
          throw new DeltaException(
              ("Cannot upsert into %s: the %s `%s` is %s. Use a number, string, binary, boolean,"
                      + " date or timestamp column.")
                  .formatted(table, role, name, column.type().asSummaryString()));
        }
        return column;
      }
    }
    throw new DeltaException(
        "Cannot upsert into %s: the %s `%s` is not among the columns %s. Name one of them."
            .formatted(table, role, name, names));
  }
}
