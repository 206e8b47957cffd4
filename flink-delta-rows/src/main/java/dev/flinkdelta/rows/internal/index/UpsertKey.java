package dev.flinkdelta.rows.internal.index;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.types.StructField;
import java.io.Serializable;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** The names of the primary key's columns and of the ordering column. */
public record UpsertKey(List<String> columns, @Nullable String ordering) implements Serializable {
  public UpsertKey {
    columns = List.copyOf(columns);
  }

  /** Fails unless a job with rows of this type can upsert into the table by this key. */
  public void check(TableRef table, RowType rowType, Metadata metadata) {
    KeyEncoder job = encoder(table, rowType);
    TableKeys.checkUpsertable(table, metadata);
    // No file is read, so any zone will do.
    new TableKeys(table, metadata, this, ZoneOffset.UTC).checkSameAs(job);
  }

  /** Returns this key under the names in data files, which stay when a column is renamed. */
  public UpsertKey stored(Metadata metadata) {
    return renamed(
        name -> metadata.schema().find(name).map(StructField::physicalName).orElse(name));
  }

  /** Undoes {@link #stored}, for the table as it is now. */
  public UpsertKey logical(TableRef table, Metadata metadata) {
    return renamed(
        stored ->
            metadata.schema().fields().stream()
                .filter(field -> field.physicalName().equals(stored))
                .findAny()
                .orElseThrow(() -> columnChanged(table))
                .name());
  }

  public static DeltaException columnChanged(TableRef table) {
    return new DeltaException(
        "Cannot upsert into %s: a key or ordering column was dropped or changed its type while changes were waiting to be committed. Undo that, and stop the job with a savepoint before you do it again."
            .formatted(table));
  }

  private UpsertKey renamed(UnaryOperator<String> rename) {
    return new UpsertKey(
        columns.stream().map(rename).toList(), ordering == null ? null : rename.apply(ordering));
  }

  public KeyEncoder encoder(TableRef table, RowType rowType) {
    List<KeyEncoder.Column> key = new ArrayList<>();
    for (String name : columns) {
      key.add(column(table, rowType, name, "primary key column"));
    }
    return new KeyEncoder(
        key, ordering == null ? null : column(table, rowType, ordering, "ordering column"));
  }

  private static KeyEncoder.Column column(
      TableRef table, RowType rowType, String name, String role) {
    List<String> names = rowType.getFieldNames();
    for (int i = 0; i < names.size(); i++) {
      if (names.get(i).toLowerCase(Locale.ROOT).equals(name.toLowerCase(Locale.ROOT))) {
        KeyEncoder.Column column = new KeyEncoder.Column(names.get(i), i, rowType.getTypeAt(i));
        if (column.form() == null) {
          throw new DeltaException(
              ("Cannot upsert into %s: the %s `%s` is %s. Use a number, string, binary, boolean,"
                      + " date or timestamp column.")
                  .formatted(table, role, name, column.type().asSummaryString()));
        }
        return column;
      }
    }
    throw new DeltaException(
        "Cannot upsert into %s: the %s `%s` is not among the columns %s. Name one of them."
            .formatted(table, role, name, names));
  }
}
