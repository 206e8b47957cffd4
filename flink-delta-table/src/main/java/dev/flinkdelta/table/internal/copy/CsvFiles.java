package dev.flinkdelta.table.internal.copy;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.table.data.GenericRowData;
import org.jspecify.annotations.Nullable;

/**
 * Reads CSV files.
 *
 * @param selects whether the files must have all columns that are asked for, and may have others
 * @param positions the columns that the fields go to, or none if the header names them
 * @param infers whether a new column gets the narrowest type that holds its values, and not STRING
 */
record CsvFiles(
    String encoding,
    CsvDialect dialect,
    TextValues values,
    boolean hasHeader,
    List<String> positions,
    boolean infers,
    boolean selects)
    implements FileFormat {

  /** Takes the records of one file, each with a field for every name. */
  @FunctionalInterface
  private interface Records {
    void accept(List<String> fields, long line);
  }

  /** Learns a file's names from its first line. */
  @FunctionalInterface
  private interface Opening {
    /** Returns null to read no further. */
    @Nullable Records begin(List<String> names, long line);
  }

  @Override
  public StructType columns(Storage storage, SourceFile file, StructType known) throws IOException {
    // The types that each new column can still have. VOID stays until it has had a value.
    Map<String, Set<DataType>> added = new LinkedHashMap<>();
    Map<DataType, Function<String, @Nullable Object>> readers = new HashMap<>();
    scan(
        storage,
        file,
        known,
        (names, headerLine) -> {
          for (String name : names) {
            if (!name.isEmpty() && known.indexOf(name) < 0) {
              Set<DataType> types = new LinkedHashSet<>();
              if (infers) {
                types.add(PrimitiveType.VOID);
                types.addAll(TextValues.INFERRED);
              }
              added.put(name, types);
            }
          }
          if (!infers || added.isEmpty()) {
            return null;
          }
          return (fields, line) ->
              added.forEach(
                  (name, types) -> {
                    String text =
                        dialect.value(fields.get(names.indexOf(name)), PrimitiveType.VOID);
                    types.removeIf(
                        type ->
                            text != null
                                && (type == PrimitiveType.VOID
                                    || (type == PrimitiveType.DOUBLE
                                        && values.isTooLongForDouble(text))
                                    || readers.computeIfAbsent(type, values::reader).apply(text)
                                        == null));
                  });
        });
    StructType all = known;
    for (Map.Entry<String, Set<DataType>> column : added.entrySet()) {
      all =
          all.add(
              new StructField(
                  column.getKey(),
                  column.getValue().stream().findFirst().orElse(PrimitiveType.STRING),
                  true));
    }
    return all;
  }

  @Override
  public void read(
      Storage storage,
      SourceFile file,
      StructType table,
      @Nullable Object[] absent,
      RowConsumer rows)
      throws IOException {
    List<Function<String, @Nullable Object>> readers =
        table.fields().stream().map(column -> values.reader(column.type())).toList();
    scan(
        storage,
        file,
        table,
        (names, headerLine) -> {
          if (selects) {
            BadFileException.checkSelected(table, names, headerLine);
          }
          int[] targets = names.stream().mapToInt(table::indexOf).toArray();
          for (int i = 0; i < targets.length; i++) {
            if (!selects && targets[i] < 0 && !names.get(i).isEmpty()) {
              throw BadFileException.unknownColumn(headerLine, names.get(i), table);
            }
          }
          return (fields, line) -> {
            GenericRowData row = GenericRowData.of(absent);
            for (int i = 0; i < targets.length; i++) {
              if (targets[i] >= 0) {
                row.setField(
                    targets[i],
                    value(fields.get(i), table.field(targets[i]), readers.get(targets[i]), line));
              }
            }
            rows.accept(row, line);
          };
        });
  }

  private @Nullable Object value(
      String field, StructField column, Function<String, @Nullable Object> reader, long line) {
    String text = dialect.value(field, column.type());
    Object value = text == null ? null : reader.apply(text);
    if (text != null && value == null) {
      throw new BadFileException(line, values.refusal(column.name(), column.type(), text));
    }
    return value;
  }

  private void scan(Storage storage, SourceFile file, StructType table, Opening opening)
      throws IOException {
    Charset charset = Charset.forName(encoding);
    try (CsvReader<CsvRecord> csv = dialect.open(file.openText(storage, charset))) {
      csv.skipLines(dialect.skipRows());
      visit(csv, table, opening);
    } catch (IOException | UncheckedIOException | CsvParseException e) {
      if (e instanceof CharacterCodingException
          || e.getCause() instanceof CharacterCodingException) {
        throw BadFileException.notText(charset);
      } else if (e instanceof CsvParseException) {
        String reason =
            e.getCause() == null
                ? e.getMessage()
                : e.getMessage() + ": " + e.getCause().getMessage();
        throw new BadFileException(
            0,
            "it is not CSV with the separator '%s' (%s). Check 'sep' and 'skipRows' in FORMAT_OPTIONS. A quoted field must end in a quote, and a quote inside it must be doubled."
                .formatted(BadFileException.shown(dialect.separator()), reason));
      }
      throw e;
    }
  }

  private void visit(CsvReader<CsvRecord> csv, StructType table, Opening opening) {
    List<String> names = positions;
    List<String> header = List.of();
    Records records = null;
    boolean padded = false;
    for (CsvRecord record : csv) {
      List<String> fields = record.getFields();
      long line = record.getStartingLineNumber();
      if (isBlank(fields)) {
        continue;
      }
      if (records == null) {
        names =
            positions.isEmpty()
                ? CsvHeader.names(fields, line, table, dialect.separator())
                : positions;
        records = opening.begin(names, line);
        if (records == null) {
          return;
        } else if (hasHeader) {
          header = fields;
          padded = dialect.stripsStart() == null && CsvHeader.isPadded(header);
          continue;
        }
      }
      if (fields.size() > 1 && fields.equals(header)) {
        throw new BadFileException(
            line, "it repeats the header. Remove the line, or load the parts as separate files.");
      }
      checkShape(fields, names, line);
      if (padded) {
        CsvHeader.checkNoPadding(fields, names, table, line);
      }
      records.accept(fields, line);
    }
  }

  private static boolean isBlank(List<String> fields) {
    for (String field : fields) {
      if (!field.isBlank()) {
        return false;
      }
    }
    return true;
  }

  /** Each name needs a field, and each value a name. */
  private static void checkShape(List<String> fields, List<String> names, long line) {
    for (int i = 0; i < Math.max(fields.size(), names.size()); i++) {
      boolean named = i < names.size() && !names.get(i).isEmpty();
      if (named && i >= fields.size()) {
        throw new BadFileException(
            line,
            "it has %d fields, and so none for column `%s`. Give each line a field for every column, and remove notes and totals."
                .formatted(fields.size(), names.get(i)));
      } else if (!named && i < fields.size() && !fields.get(i).isBlank()) {
        throw new BadFileException(
            line,
            "field %d holds '%s', but no column is named for it. Name it, or put quotes around a value that holds the separator."
                .formatted(i + 1, BadFileException.shown(fields.get(i))));
      }
    }
  }
}
