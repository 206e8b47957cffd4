package dev.flinkdelta.table.internal.python;

import java.io.Serializable;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.types.DataType;
import org.jspecify.annotations.Nullable;

/** Flink's converter for one row type, opened on first use. It serves one thread. */
final class RowConverter implements Serializable {
  private static final long serialVersionUID = 1L;

  private final DataType type;
  private transient @Nullable DataStructureConverter<Object, Object> converter;

  RowConverter(DataType type) {
    this.type = type;
  }

  Object toPython(RowData row) {
    return converter().toExternal(row);
  }

  RowData fromPython(Object row) {
    return (RowData) converter().toInternal(row);
  }

  private DataStructureConverter<Object, Object> converter() {
    if (converter == null) {
      converter = DataStructureConverters.getConverter(type);
      converter.open(RowConverter.class.getClassLoader());
    }
    return converter;
  }
}
