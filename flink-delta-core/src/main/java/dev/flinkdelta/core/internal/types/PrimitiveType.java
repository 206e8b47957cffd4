package dev.flinkdelta.core.internal.types;

/** The types without parameters. */
public enum PrimitiveType implements DataType {
  BOOLEAN("boolean", "BOOLEAN"),
  BYTE("byte", "TINYINT"),
  SHORT("short", "SMALLINT"),
  INTEGER("integer", "INT"),
  LONG("long", "BIGINT"),
  FLOAT("float", "FLOAT"),
  DOUBLE("double", "DOUBLE"),
  STRING("string", "STRING"),
  BINARY("binary", "BYTES"),
  DATE("date", "DATE"),
  TIMESTAMP("timestamp", "TIMESTAMP_LTZ"),
  TIMESTAMP_NTZ("timestamp_ntz", "TIMESTAMP"),
  VARIANT("variant", "VARIANT"),
  /** Always null, and never stored in data files. */
  VOID("void", "NULL");

  private final String logName;
  private final String sqlName;

  PrimitiveType(String logName, String sqlName) {
    this.logName = logName;
    this.sqlName = sqlName;
  }

  public String logName() {
    return logName;
  }

  @Override
  public String toString() {
    return sqlName;
  }
}
