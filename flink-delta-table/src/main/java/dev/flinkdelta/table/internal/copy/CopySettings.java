package dev.flinkdelta.table.internal.copy;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.sink.internal.evolve.RecordLimits;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * The checked options of a COPY INTO.
 *
 * @param values reads what the names of folders say
 */
record CopySettings(
    FileFormat format, TextValues values, boolean recursive, boolean force, boolean mergeSchema)
    implements Serializable {

  static CopySettings of(CopyRequest request, StructType table, ZoneId zone, RecordLimits limits) {
    String name = request.format().toUpperCase(Locale.ROOT);
    boolean positional = request.byPosition() || !request.columns().isEmpty();
    if (!Set.of("CSV", "JSON", "PARQUET").contains(name)) {
      throw new DeltaException(
          "FILEFORMAT is " + request.format() + ", but must be CSV, JSON or PARQUET.");
    } else if (positional && !name.equals("CSV")) {
      throw new DeltaException(
          "Only the fields of CSV match by position. Leave out the columns or BY POSITION.");
    } else if (!request.files().isEmpty() && request.pattern() != null) {
      throw new DeltaException("FILES and PATTERN both choose the files. Keep one.");
    }
    boolean selects = !request.selected().isEmpty();
    CopyOptions options = new CopyOptions("FORMAT_OPTIONS of " + name, request.formatOptions());
    options.fixed("mergeSchema", "true", "each file may have its own columns");
    TextValues plain = new TextValues(new CopyOptions("", Map.of()), zone);
    FileFormat format = new ParquetSourceFiles(selects);
    if (!name.equals("PARQUET")) {
      options.fixed("mode", "FAILFAST", "a bad row loads nothing");
      // Both readers take a record on one line or on several.
      var unused = options.flag("multiLine", true);
      String encoding =
          options
              .parsed(
                  "one such as UTF-8 or windows-1252",
                  text -> Charset.forName(text.strip()).name(),
                  "encoding",
                  "charset")
              .orElse("UTF-8");
      TextValues values = new TextValues(options, zone);
      if (name.equals("CSV")) {
        boolean header = options.flag("header", !positional);
        if (selects && (positional || !header)) {
          throw new DeltaException(
              "SELECT chooses columns by the header, so they cannot match by position. Keep one of the two.");
        }
        List<String> positions =
            positional || !header ? positions(request.columns(), table) : List.of();
        format =
            new CsvFiles(
                encoding,
                CsvDialect.of(options),
                values,
                header,
                positions,
                options.flag("inferSchema", false),
                selects);
      } else {
        format =
            new JsonFiles(
                encoding,
                values.times(),
                limits.columns(),
                limits.depth(),
                List.copyOf(request.selected().values()));
      }
    }
    boolean recursive = options.flag("recursiveFileLookup", false);
    options.checkAllRead();
    CopyOptions copy = new CopyOptions("COPY_OPTIONS", request.copyOptions());
    CopySettings settings =
        new CopySettings(
            selects ? new SelectedColumns(format, request.selected()) : format,
            plain,
            recursive,
            copy.flag("force", false),
            copy.flag("mergeSchema", false));
    copy.checkAllRead();
    return settings;
  }

  /** Without a list, the fields go to all columns that the table does not fill by itself. */
  private static List<String> positions(List<String> listed, StructType table) {
    if (listed.isEmpty()) {
      return table.fields().stream()
          .filter(column -> !column.metadata().containsKey(StructField.GENERATION_EXPRESSION))
          .filter(column -> !column.metadata().containsKey(StructField.IDENTITY_START))
          .map(StructField::name)
          .toList();
    }
    Set<Integer> seen = new HashSet<>();
    for (String name : listed) {
      if (table.indexOf(name) < 0 || !seen.add(table.indexOf(name))) {
        throw new DeltaException(
            "`%s` is listed twice, or is not among the columns %s. Correct the list."
                .formatted(name, table.names()));
      }
    }
    return List.copyOf(listed);
  }
}
