package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.rows.internal.index.KeyEncoder;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/** Finds changes whose key or ordering value is NULL, or would be once it is stored. */
final class NullKeys {
  private final KeyEncoder encoder;
  private final List<KeyEncoder.Column> partitionTexts;

  NullKeys(KeyEncoder encoder, Metadata metadata) {
    this.encoder = encoder;
    this.partitionTexts =
        encoder.keyColumns().stream()
            .filter(column -> metadata.isPartitionColumn(column.name()))
            .filter(
                column ->
                    column
                        .type()
                        .isAnyOf(
                            LogicalTypeFamily.CHARACTER_STRING, LogicalTypeFamily.BINARY_STRING))
            .toList();
  }

  @Nullable String problem(RowData row) {
    String name = encoder.nullColumn(row);
    if (name != null) {
      return "column `" + name + "` is NULL, but a primary key or ordering column needs a value";
    }
    for (int i = 0; i < partitionTexts.size(); i++) {
      KeyEncoder.Column column = partitionTexts.get(i);
      int length =
          column.type().is(LogicalTypeFamily.CHARACTER_STRING)
              ? ((BinaryStringData) row.getString(column.index())).getSizeInBytes()
              : row.getBinary(column.index()).length;
      if (length == 0) {
        return "primary key column `%s` is empty, which a partition column stores as NULL"
            .formatted(column.name());
      }
    }
    return null;
  }
}
