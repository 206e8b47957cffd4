package dev.flinkdelta.table.internal.copy;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.schema.SchemaMerge;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.read.DataFileReader;
import dev.flinkdelta.format.internal.read.FooterSummary;
import dev.flinkdelta.format.internal.read.ReadColumn;
import dev.flinkdelta.format.internal.read.ReadPlan;
import dev.flinkdelta.format.internal.read.RowBatch;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Reads Parquet files, whose columns match by name and may be narrower than the table's.
 *
 * @param selects whether the files must have all columns that are asked for, and may have others
 */
record ParquetSourceFiles(boolean selects) implements FileFormat {
  @Override
  public StructType columns(Storage storage, SourceFile file, StructType known) throws IOException {
    return new SchemaMerge(false)
        .struct(known, FooterSummary.read(storage, file.location()).schema());
  }

  @Override
  public void read(
      Storage storage,
      SourceFile file,
      StructType table,
      @Nullable Object[] absent,
      RowConsumer rows)
      throws IOException {
    StructType stored = FooterSummary.read(storage, file.location()).schema();
    if (selects) {
      BadFileException.checkSelected(table, stored.names(), 0);
    }
    checkNames(
        new StructType(
            stored.fields().stream()
                .filter(field -> !selects || table.indexOf(field.name()) >= 0)
                .toList()),
        table,
        "");
    StructType wanted =
        new StructType(
            table.fields().stream().filter(column -> stored.indexOf(column.name()) >= 0).toList());
    RowType type = FlinkTypes.toFlink(wanted);
    int[] targets = wanted.names().stream().mapToInt(table::indexOf).toArray();
    RowData.FieldGetter[] getters = new RowData.FieldGetter[targets.length];
    Arrays.setAll(getters, i -> RowData.createFieldGetter(type.getTypeAt(i), i));
    ReadPlan plan =
        new ReadPlan(
            Metadata.create(wanted, List.of(), Map.of()), ReadColumn.allOf(type), Predicate.TRUE);
    try (DataFileReader reader = plan.file(storage, file.location(), file.size()).open()) {
      for (RowBatch batch = reader.next(); batch != null; batch = reader.next()) {
        for (int i = 0; i < batch.size(); i++) {
          RowData given = batch.row(i);
          GenericRowData row = GenericRowData.of(absent);
          for (int column = 0; column < targets.length; column++) {
            row.setField(targets[column], getters[column].getFieldOrNull(given));
          }
          rows.accept(row, batch.position(i) + 1);
        }
      }
    }
  }

  @Override
  public String unit() {
    return "row";
  }

  /** The reader would pass over a field that the table lacks. */
  private static void checkNames(DataType stored, DataType table, String prefix) {
    if (stored instanceof StructType fields && table instanceof StructType known) {
      for (StructField field : fields.fields()) {
        StructField target =
            known
                .find(field.name())
                .orElseThrow(() -> BadFileException.unknownColumn(0, prefix + field.name(), known));
        checkNames(field.type(), target.type(), prefix + field.name() + ".");
      }
    } else if (stored instanceof ArrayType array && table instanceof ArrayType known) {
      checkNames(array.elementType(), known.elementType(), prefix);
    } else if (stored instanceof MapType map && table instanceof MapType known) {
      checkNames(map.keyType(), known.keyType(), prefix);
      checkNames(map.valueType(), known.valueType(), prefix);
    }
  }
}
