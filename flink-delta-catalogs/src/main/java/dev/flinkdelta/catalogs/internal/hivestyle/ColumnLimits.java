package dev.flinkdelta.catalogs.internal.hivestyle;

import java.nio.charset.StandardCharsets;

/**
 * What a catalog can keep of a column.
 *
 * @param latin1Only whether its text is limited to ISO 8859-1
 */
public record ColumnLimits(int nameLength, int typeLength, boolean latin1Only) {
  boolean holds(String name, String type) {
    return name.length() <= nameLength && type.length() <= typeLength && encodes(name + type);
  }

  boolean encodes(String text) {
    return !latin1Only || StandardCharsets.ISO_8859_1.newEncoder().canEncode(text);
  }
}
