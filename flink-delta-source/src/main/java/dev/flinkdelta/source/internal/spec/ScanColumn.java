package dev.flinkdelta.source.internal.spec;

import dev.flinkdelta.core.internal.types.ColumnPath;
import java.io.Serializable;
import org.apache.flink.table.types.logical.LogicalType;

/** One field of the rows that a scan emits. */
public sealed interface ScanColumn extends Serializable {
  String name();

  LogicalType type();

  /** A column of the table, or a field inside one. */
  record Data(ColumnPath path, LogicalType type) implements ScanColumn {
    @Override
    public String name() {
      return path.toString();
    }

    public boolean isColumn(String name) {
      return path.names().size() == 1 && path.names().get(0).equalsIgnoreCase(name);
    }
  }

  /** A fact about the row's file or commit. */
  record Source(Provenance provenance, LogicalType type) implements ScanColumn {
    @Override
    public String name() {
      return provenance.columnName();
    }
  }

  static ScanColumn of(Provenance provenance) {
    return new Source(provenance, provenance.type().getLogicalType());
  }
}
