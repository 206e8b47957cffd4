package dev.flinkdelta.table.internal.copy;

import de.siegmar.fastcsv.reader.CommentStrategy;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import java.io.Reader;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * How CSV files spell their fields.
 *
 * @param skipRows the lines before the header
 * @param nullValue the text that stands for NULL. An empty field is NULL too, unless this is other
 *     text and the column holds strings.
 * @param stripsStart null if the user has not said whether spaces before a text belong to it
 */
record CsvDialect(
    String separator,
    char quote,
    @Nullable Character comment,
    int skipRows,
    String nullValue,
    @Nullable Boolean stripsStart,
    boolean stripsEnd)
    implements Serializable {

  static CsvDialect of(CopyOptions options) {
    String separator = options.text("sep", "delimiter").orElse(",").replace("\\t", "\t");
    char quote = options.parsed("one character", CsvDialect::character, "quote").orElse('"');
    options.fixed("escape", String.valueOf(quote), "a quote inside a field must be doubled");
    CsvDialect dialect =
        new CsvDialect(
            separator,
            quote,
            options.parsed("one character", CsvDialect::character, "comment").orElse(null),
            options.parsed("a number of lines", CsvDialect::count, "skipRows").orElse(0),
            options.text("nullValue").orElse(""),
            options.flag("ignoreLeadingWhiteSpace").orElse(null),
            options.flag("ignoreTrailingWhiteSpace", false));
    try {
      var unused = dialect.builder().ofCsvRecord("");
    } catch (IllegalArgumentException e) {
      throw new DeltaException(
          "'sep', 'quote' and 'comment' in FORMAT_OPTIONS must differ, and none may be empty or a line break.");
    }
    return dialect;
  }

  CsvReader<CsvRecord> open(Reader text) {
    return builder().ofCsvRecord(text);
  }

  /** Returns a field's text, or null if it has no value. */
  @Nullable String value(String field, DataType type) {
    String text = Boolean.TRUE.equals(stripsStart) ? field.stripLeading() : field;
    text = stripsEnd ? text.stripTrailing() : text;
    boolean isNull =
        type == PrimitiveType.STRING
            ? text.equals(nullValue)
            : text.isBlank() || text.strip().equals(nullValue);
    return isNull ? null : text;
  }

  private CsvReader.CsvReaderBuilder builder() {
    CsvReader.CsvReaderBuilder builder =
        CsvReader.builder()
            .fieldSeparator(separator)
            .quoteCharacter(quote)
            .allowUnclosedQuote(false)
            .trimWhitespacesAroundQuotes(Boolean.TRUE.equals(stripsStart))
            // We count the fields ourselves, so as to pass over rows of nothing but separators.
            .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
            .missingFieldStrategy(FieldMismatchStrategy.IGNORE);
    return comment == null
        // The library refuses a separator that is its default comment character, even if unused.
        ? builder.commentCharacter('\0')
        : builder.commentCharacter(comment).commentStrategy(CommentStrategy.SKIP);
  }

  private static char character(String text) {
    if (text.length() != 1) {
      throw new IllegalArgumentException("not one character");
    }
    return text.charAt(0);
  }

  private static int count(String text) {
    int count = Integer.parseInt(text.strip());
    if (count < 0) {
      throw new IllegalArgumentException("negative");
    }
    return count;
  }
}
