package dev.flinkdelta.table.internal.copy;

import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructType;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Checks the line of a CSV file that names its columns, and says why it may not be one. */
final class CsvHeader {
  private static final List<String> SEPARATORS = List.of(";", "\t", "|", ",");

  private CsvHeader() {}

  /** Returns the names. One is empty where a spreadsheet has saved a column that was never used. */
  static List<String> names(List<String> fields, long line, StructType table, String separator) {
    List<String> names = fields.stream().map(String::strip).toList();
    if (names.stream().allMatch(name -> table.indexOf(name) < 0)) {
      throw new BadFileException(
          line,
          "'%s' should be the header, but names none of the columns %s. %s"
              .formatted(
                  BadFileException.shown(String.join(separator, fields)),
                  table.names(),
                  advice(names, table)));
    }
    Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (String name : names) {
      if (!name.isEmpty() && !seen.add(name)) {
        throw new BadFileException(
            line,
            "the header names `" + BadFileException.shown(name) + "` twice. Rename or remove one.");
      }
    }
    return names;
  }

  /** Tells whether a space follows each separator. */
  static boolean isPadded(List<String> header) {
    return header.size() > 1 && header.stream().skip(1).allMatch(name -> name.startsWith(" "));
  }

  /** Below a padded header, a space before a text may be padding too, or a part of the text. */
  static void checkNoPadding(List<String> fields, List<String> names, StructType table, long line) {
    for (int i = 1; i < Math.min(fields.size(), names.size()); i++) {
      if (fields.get(i).startsWith(" ")
          && table
              .find(names.get(i))
              .filter(column -> column.type() == PrimitiveType.STRING)
              .isPresent()) {
        throw new BadFileException(
            line,
            "column `%s` starts with a space, as the names in the header do. Drop such spaces with FORMAT_OPTIONS ('ignoreLeadingWhiteSpace' = 'true'), or keep them with 'false'."
                .formatted(names.get(i)));
      }
    }
  }

  private static String advice(List<String> names, StructType table) {
    String text = String.join(" ", names);
    if (text.indexOf('\0') >= 0) {
      return "Name its encoding, such as FORMAT_OPTIONS ('encoding' = 'UTF-16LE').";
    }
    for (String other : SEPARATORS) {
      List<String> parts = List.of(text.split(Pattern.quote(other), -1));
      if (parts.size() > 1
          && parts.stream().anyMatch(part -> table.indexOf(part.replace("\"", "").strip()) >= 0)) {
        return "Give its separator, as FORMAT_OPTIONS ('sep' = '%s')."
            .formatted(BadFileException.shown(other));
      }
    }
    return "Pass over title lines with FORMAT_OPTIONS ('skipRows' = 'N'), give another separator as 'sep', or set 'header' = 'false' if the file has none.";
  }
}
