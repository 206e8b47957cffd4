package dev.flinkdelta.table.internal.feature;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.ColumnMappingMode;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.schema.TypeWidening;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Types;
import dev.flinkdelta.format.internal.read.FooterSummary;
import java.io.IOException;

/** Finds the files that still store a column in the type that it had before it was widened. */
final class NarrowFiles {
  private NarrowFiles() {}

  static boolean mayExist(StructType schema) {
    return Types.allFields(schema)
        .anyMatch(field -> field.metadata().containsKey(StructField.TYPE_CHANGES));
  }

  static boolean isNarrow(TableRef table, Metadata metadata, AddFile file) throws IOException {
    StructType stored =
        FooterSummary.read(table.storage(), table.root().resolve(file.path())).schema();
    return isNarrow(
        stored, metadata.dataSchema(), metadata.columnMappingMode() == ColumnMappingMode.ID);
  }

  private static boolean isNarrow(DataType stored, DataType wanted, boolean byId) {
    if (stored instanceof StructType file && wanted instanceof StructType table) {
      // Where fields are matched by id, one that seems absent may be there under another name.
      return table.fields().stream()
          .filter(field -> mayExist(StructType.of(field)))
          .anyMatch(
              field ->
                  file.find(field.physicalName())
                      .map(old -> isNarrow(old.type(), field.type(), byId))
                      .orElse(byId));
    } else if (stored instanceof ArrayType file && wanted instanceof ArrayType table) {
      return isNarrow(file.elementType(), table.elementType(), byId);
    } else if (stored instanceof MapType file && wanted instanceof MapType table) {
      return isNarrow(file.keyType(), table.keyType(), byId)
          || isNarrow(file.valueType(), table.valueType(), byId);
    }
    return TypeWidening.isWidening(stored, wanted);
  }
}
