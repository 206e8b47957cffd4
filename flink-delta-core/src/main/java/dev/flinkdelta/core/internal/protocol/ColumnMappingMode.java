package dev.flinkdelta.core.internal.protocol;

/** How the columns of data files are matched with the schema's. */
public enum ColumnMappingMode {
  NONE,
  NAME,
  ID
}
