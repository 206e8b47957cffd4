package dev.flinkdelta.core.internal.types;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.storage.Location;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Partition values as the log and folder names spell them. */
public final class PartitionValues {
  /** The folder name of a null value. */
  public static final String NULL_FOLDER = "__HIVE_DEFAULT_PARTITION__";

  private static final String ESCAPED = "\"#%'*/:=?\\{[]^";
  private static final DateTimeFormatter INSTANT =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'", Locale.ROOT);
  private static final DateTimeFormatter LOCAL =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);

  private PartitionValues() {}

  /** Returns a value's text for the log. The protocol makes the empty string a null. */
  public static @Nullable String format(DataType type, @Nullable Object value) {
    if (value == null) {
      return null;
    }
    String text;
    if (value instanceof BigDecimal decimal) {
      text = decimal.toPlainString();
    } else if (value instanceof byte[] bytes) {
      text = new String(bytes, UTF_8);
      if (!Arrays.equals(bytes, text.getBytes(UTF_8))) {
        throw new DeltaException(
            "A BYTES partition value must be valid UTF-8, because the log holds it as text. Partition by its hex or base64 form instead.");
      }
    } else if (type == PrimitiveType.DATE) {
      text = LocalDate.ofEpochDay((Integer) value).toString();
    } else if (type == PrimitiveType.TIMESTAMP) {
      text = INSTANT.format(Timestamps.dateTime((Long) value));
    } else if (type == PrimitiveType.TIMESTAMP_NTZ) {
      text = LOCAL.format(Timestamps.dateTime((Long) value));
    } else {
      text = value.toString();
    }
    return text.isEmpty() ? null : text;
  }

  /**
   * Parses a value from the log.
   *
   * @param zone the zone of a timestamp that an old writer stored without one
   */
  public static @Nullable Object parse(DataType type, @Nullable String text, ZoneId zone) {
    if (text == null || text.isEmpty()) {
      return null;
    }
    try {
      return Values.parse(type, text, zone);
    } catch (IllegalArgumentException e) {
      throw new DeltaException("The partition value " + e.getMessage() + ".", e);
    }
  }

  /** Returns the folder name {@code column=value}, escaped as Hive and Spark do. */
  public static String folder(String column, @Nullable String text) {
    return escape(column) + "=" + (text == null || text.isEmpty() ? NULL_FOLDER : escape(text));
  }

  /** Returns the path of a partition's folder in its table. */
  public static String folders(Map<String, @Nullable String> values) {
    StringJoiner path = new StringJoiner("/");
    values.forEach((column, text) -> path.add(folder(column, text)));
    return path.toString();
  }

  /** Reads a path of {@link #folders} back into values by column. */
  public static Map<String, @Nullable String> ofFolders(String path) {
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    for (String folder : path.split("/", -1)) {
      String[] parts = folder.split("=", 2);
      if (parts.length == 2) {
        values.put(
            Location.unescape(parts[0]),
            parts[1].equals(NULL_FOLDER) ? null : Location.unescape(parts[1]));
      }
    }
    return values;
  }

  private static String escape(String text) {
    StringBuilder out = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ' || c == 0x7F || ESCAPED.indexOf(c) >= 0) {
        out.append('%').append(HexFormat.of().withUpperCase().toHexDigits((byte) c));
      } else {
        out.append(c);
      }
    }
    return out.toString();
  }
}
