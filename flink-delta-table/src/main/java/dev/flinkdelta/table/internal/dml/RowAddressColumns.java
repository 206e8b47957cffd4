package dev.flinkdelta.table.internal.dml;

import dev.flinkdelta.source.internal.spec.Provenance;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;

/** The two metadata columns that say where a row is stored: its file, and its position there. */
final class RowAddressColumns {
  private RowAddressColumns() {}

  /** Returns those that a schema declares, and new ones in place of the others. */
  static List<Column> of(ResolvedSchema schema) {
    return Stream.of(Provenance.FILE_PATH, Provenance.ROW_POSITION)
        .map(
            part ->
                schema.getColumns().stream()
                    .filter(c -> is(c, part))
                    .findFirst()
                    .orElse(added(part)))
        .toList();
  }

  private static boolean is(Column column, Provenance part) {
    return column instanceof Column.MetadataColumn metadata
        && metadata.getMetadataKey().orElse(column.getName()).equals(part.key())
        && column.getDataType().nullable().equals(part.type());
  }

  private static Column added(Provenance part) {
    return Column.metadata("$delta_" + part.key(), part.type(), part.key(), true);
  }
}
