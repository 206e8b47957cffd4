package dev.flinkdelta.table.internal.copy;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.text.Spelling;
import dev.flinkdelta.core.internal.types.StructType;
import java.nio.charset.Charset;
import java.util.List;

/**
 * What is wrong with a file, with the remedy. Whoever catches this names the table and the file.
 */
final class BadFileException extends DeltaException {
  private static final long serialVersionUID = 1L;
  private static final int SHOWN_CHARACTERS = 60;

  /** The line or row, or 0 if it concerns the whole file. */
  final long number;

  BadFileException(long number, String causeAndRemedy) {
    super(causeAndRemedy);
    this.number = number;
  }

  static BadFileException unknownColumn(long number, String name, StructType table) {
    return new BadFileException(
        number,
        "the table has no column `%s`. %s Rename it or leave it out with FROM (SELECT a, b AS c FROM 'path'), or add it with COPY_OPTIONS ('mergeSchema' = 'true')."
            .formatted(
                shown(name),
                Spelling.suggest(name, table.names())
                    .orElse("Its columns are " + table.names() + ".")));
  }

  /** Refuses a file that lacks a column which SELECT names. */
  static void checkSelected(StructType selected, List<String> inFile, long number) {
    for (String name : selected.names()) {
      if (inFile.stream().noneMatch(name::equalsIgnoreCase)) {
        throw new BadFileException(
            number,
            "there is no column `%s`, but only %s. Correct the SELECT.".formatted(name, inFile));
      }
    }
  }

  static BadFileException notText(Charset encoding) {
    return new BadFileException(
        0,
        "it is not text in %s. Name its encoding, such as FORMAT_OPTIONS ('encoding' = 'windows-1252') or 'UTF-16', or save it as UTF-8."
            .formatted(encoding));
  }

  /** Shortens text from a file, and makes its control characters visible. */
  static String shown(String text) {
    String start =
        text.length() > SHOWN_CHARACTERS ? text.substring(0, SHOWN_CHARACTERS) + "..." : text;
    return start.replace("\t", "\\t").replace("\n", "\\n").replaceAll("\\p{Cntrl}", "?");
  }
}
