package dev.flinkdelta.table.internal.sql;

import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;

/** Puts users' text into SQL so that it stays text. */
public final class SqlText {
  private SqlText() {}

  public static String name(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  public static String qualifiedName(List<String> parts) {
    return parts.stream().map(SqlText::name).collect(Collectors.joining("."));
  }

  public static String string(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  public static String bytes(byte[] bytes) {
    return "x'" + HexFormat.of().formatHex(bytes) + "'";
  }
}
