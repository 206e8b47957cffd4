package dev.flinkdelta.core.internal.action;

import java.util.Locale;

/** How the columns of data files are matched with the schema's. */
public enum ColumnMappingMode {
  NONE,
  NAME,
  ID;

  public static final TableProperty<ColumnMappingMode> PROPERTY =
      new TableProperty<>(
          "delta.columnMapping.mode",
          null,
          "none",
          "none, name or id",
          text -> valueOf(text.toUpperCase(Locale.ROOT)),
          false);
}
