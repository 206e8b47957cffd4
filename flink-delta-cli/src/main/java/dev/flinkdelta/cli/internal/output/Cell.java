package dev.flinkdelta.cli.internal.output;

import dev.flinkdelta.format.internal.json.JsonRows;
import dev.flinkdelta.table.internal.sql.SqlText;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.HexFormat;
import org.jline.utils.AttributedString;
import org.jline.utils.WCWidth;
import org.jspecify.annotations.Nullable;

/** A value as one line of a table, with its width on a screen. */
record Cell(String text, int width, boolean alignRight) {

  static Cell of(@Nullable Object value, ZoneId zone) {
    StringBuilder line = new StringBuilder();
    // Data must not move the cursor or break the table.
    for (char c : text(value, zone).toCharArray()) {
      switch (c) {
        case '\n' -> line.append("\\n");
        case '\r' -> line.append("\\r");
        case '\t' -> line.append("\\t");
        default ->
            line.append(
                Character.isISOControl(c)
                    ? "\\u" + HexFormat.of().toHexDigits(c)
                    : String.valueOf(c));
      }
    }
    return new Cell(
        line.toString(), line.codePoints().map(WCWidth::wcwidth).sum(), value instanceof Number);
  }

  Cell shortened(int to) {
    if (width <= to) {
      return this;
    }
    AttributedString start = new AttributedString(text).columnSubSequence(0, to - 1);
    return new Cell(start + "…", start.columnLength() + 1, alignRight);
  }

  String padded(int to) {
    String padding = " ".repeat(to - width);
    return alignRight ? padding + text : text + padding;
  }

  private static String text(@Nullable Object value, ZoneId zone) {
    if (value == null) {
      return "NULL";
    } else if (value instanceof Instant time) {
      return text(LocalDateTime.ofInstant(time, zone), zone);
    } else if (value instanceof LocalDateTime time) {
      return time.toLocalDate() + " " + DateTimeFormatter.ISO_LOCAL_TIME.format(time);
    } else if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    } else if (value instanceof byte[] bytes) {
      return SqlText.bytes(bytes);
    } else if (value instanceof String
        || value instanceof Number
        || value instanceof TemporalAccessor) {
      return value.toString();
    }
    return JsonRows.format(value);
  }
}
