package dev.flinkdelta.table.internal.sql;

import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Puts users' text into SQL so that it stays text. */
public final class SqlText {
  private static final DateTimeFormatter TIMESTAMP =
      new DateTimeFormatterBuilder()
          .appendPattern("uuuu-MM-dd HH:mm:ss")
          .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
          .toFormatter(Locale.ROOT);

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

  public static String timestamp(LocalDateTime time) {
    return "TIMESTAMP '" + TIMESTAMP.format(time) + "'";
  }

  public static String bytes(byte[] bytes) {
    return "x'" + HexFormat.of().formatHex(bytes) + "'";
  }
}
