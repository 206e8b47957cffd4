package dev.flinkdelta.sink.internal.evolve;

import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** A column of SQL's rows that holds a record's text, as a string or as bytes in UTF-8. */
public record TextColumn(int index, boolean binary) implements Serializable {
  public @Nullable String of(RowData row) {
    if (row.isNullAt(index)) {
      return null;
    }
    return binary
        ? new String(row.getBinary(index), StandardCharsets.UTF_8)
        : row.getString(index).toString();
  }
}
