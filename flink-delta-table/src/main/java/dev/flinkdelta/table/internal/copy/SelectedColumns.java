package dev.flinkdelta.table.internal.copy;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Reads only some of the files' columns, each under the name that the table has for it.
 *
 * @param format must pass over the columns that it is not asked for
 * @param sources the files' name for each of the table's columns that is loaded
 */
record SelectedColumns(FileFormat format, Map<String, String> sources) implements FileFormat {
  SelectedColumns {
    for (Collection<String> names : List.of(sources.keySet(), sources.values())) {
      if (names.stream().map(name -> name.toLowerCase(Locale.ROOT)).distinct().count()
          < names.size()) {
        throw new DeltaException("A column is selected twice in " + names + ". Name each once.");
      }
    }
  }

  @Override
  public SourceFile withSelectedFolders(SourceFile file) {
    Map<String, @Nullable String> given = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    given.putAll(file.folderValues());
    Map<String, @Nullable String> selected = new LinkedHashMap<>();
    sources.forEach(
        (target, source) -> {
          if (given.containsKey(source)) {
            selected.put(target, given.get(source));
          }
        });
    return new SourceFile(file.location(), file.size(), selected);
  }

  @Override
  public StructType columns(Storage storage, SourceFile file, StructType known) throws IOException {
    StructType found = format.columns(storage, file, asInFile(known, targetsIn(known, file)));
    List<StructField> fields = new ArrayList<>(known.fields());
    sources.forEach(
        (target, source) ->
            found
                .find(source)
                .ifPresent(
                    field -> {
                      int index = known.indexOf(target);
                      if (index < 0) {
                        fields.add(field.withName(target));
                      } else {
                        fields.set(index, known.field(index).withType(field.type()));
                      }
                    }));
    return new StructType(fields);
  }

  @Override
  public void read(
      Storage storage,
      SourceFile file,
      StructType table,
      @Nullable Object[] absent,
      RowConsumer rows)
      throws IOException {
    for (String target : sources.keySet()) {
      if (table.indexOf(target) < 0) {
        throw BadFileException.unknownColumn(0, target, table);
      }
    }
    List<String> targets = targetsIn(table, file);
    StructType selected = asInFile(table, targets);
    int[] positions = targets.stream().mapToInt(table::indexOf).toArray();
    RowData.FieldGetter[] getters = new RowData.FieldGetter[positions.length];
    Arrays.setAll(
        getters,
        i -> RowData.createFieldGetter(FlinkTypes.toFlink(selected.field(i).type(), true), i));
    @Nullable Object[] defaults = new Object[positions.length];
    for (int i = 0; i < positions.length; i++) {
      defaults[i] = absent[positions[i]];
    }
    format.read(
        storage,
        file,
        selected,
        defaults,
        (given, number) -> {
          GenericRowData row = GenericRowData.of(absent);
          for (int i = 0; i < positions.length; i++) {
            row.setField(positions[i], getters[i].getFieldOrNull(given));
          }
          rows.accept(row, number);
        });
  }

  @Override
  public String unit() {
    return format.unit();
  }

  /** Returns the table's columns that come from the file itself, and not from its folders. */
  private List<String> targetsIn(StructType table, SourceFile file) {
    return sources.keySet().stream()
        .filter(target -> table.indexOf(target) >= 0 && !file.folderValues().containsKey(target))
        .toList();
  }

  private StructType asInFile(StructType table, List<String> targets) {
    return new StructType(
        targets.stream()
            .map(
                target ->
                    table
                        .field(table.indexOf(target))
                        .withName(Objects.requireNonNull(sources.get(target))))
            .toList());
  }
}
