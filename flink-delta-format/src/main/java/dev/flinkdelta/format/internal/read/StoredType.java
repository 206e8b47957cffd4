package dev.flinkdelta.format.internal.read;

import dev.flinkdelta.format.internal.decode.ParquetField;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TimeUnit;

/** What a column's values mean, from either generation of Parquet's annotations. */
record StoredType(Kind kind, int scale, boolean instant) {
  /** The annotations that change how a value is read. */
  enum Kind {
    PLAIN,
    UNSIGNED,
    DECIMAL,
    DATE,
    MILLIS,
    MICROS,
    NANOS
  }

  static StoredType of(ParquetField column) {
    SchemaElement element = column.element();
    LogicalType logical = element.isSetLogicalType() ? element.getLogicalType() : new LogicalType();
    ConvertedType converted = element.getConverted_type();
    if (logical.isSetDECIMAL()) {
      return new StoredType(Kind.DECIMAL, logical.getDECIMAL().getScale(), false);
    } else if (logical.isSetTIMESTAMP()) {
      TimeUnit unit = logical.getTIMESTAMP().getUnit();
      return new StoredType(
          unit.isSetMILLIS() ? Kind.MILLIS : unit.isSetMICROS() ? Kind.MICROS : Kind.NANOS,
          0,
          logical.getTIMESTAMP().isIsAdjustedToUTC());
    } else if (logical.isSetDATE()) {
      return new StoredType(Kind.DATE, 0, false);
    } else if (logical.isSetINTEGER() && !logical.getINTEGER().isIsSigned()) {
      return new StoredType(Kind.UNSIGNED, 0, false);
    } else if (converted == null) {
      return new StoredType(Kind.PLAIN, 0, false);
    }
    Kind kind =
        switch (converted) {
          case DECIMAL -> Kind.DECIMAL;
          case DATE -> Kind.DATE;
          case TIMESTAMP_MILLIS -> Kind.MILLIS;
          case TIMESTAMP_MICROS -> Kind.MICROS;
          case UINT_8, UINT_16, UINT_32, UINT_64 -> Kind.UNSIGNED;
          default -> Kind.PLAIN;
        };
    return new StoredType(kind, kind == Kind.DECIMAL ? element.getScale() : 0, true);
  }

  boolean isInteger() {
    return kind == Kind.PLAIN || kind == Kind.UNSIGNED;
  }
}
